import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, inject } from "vitest";
import { builder, configMap } from "../../support/objects.ts";
import { manifest } from "../../support/runners.ts";
import { test } from "../../support/services.ts";

const SHOP = { app: "shop" };
const SELECT = ["select", "-l", "app=shop"];
const numbered = (count: number) => Array.from({ length: count }, (_, index) => configMap(`old-${index}`, SHOP));

/** util-linux's script gives a command a terminal. It waits for any child it inherits, so a shell stands between. */
const inTerminal = (command: string) => ["-c", 'script -qec "$0" /dev/null; exit $?', command];

describe.runIf(process.platform === "linux")("at a terminal", () => {
  const kubesweep = () => `'${process.execPath}' '${join(inject("dist"), "kubesweep.js")}'`;

  test.for([
    ["y", 0, ["wanted"]],
    ["", 3, ["old-0", "wanted"]],
    ["yeah", 3, ["old-0", "wanted"]],
  ] as const)(
    "shows the plan and asks, even with the manifest piped in: answer %j",
    async ([answer, code, survivors], { spawn, namespace, home }) => {
      await namespace.createMany([...numbered(1), configMap("wanted", SHOP)]);
      await writeFile(join(home, "shop.yaml"), manifest(configMap("wanted")));
      const terminal = spawn("sh", inTerminal(`cat shop.yaml | ${kubesweep()} prune -f - -l app=shop`));

      await terminal.until("the question", () => terminal.stdout.includes("Delete 1 object? [y/N]"));
      expect(terminal.stdout).toMatch(
        /Cluster {2}testbed \(https:[\s\S]*ConfigMap\/old-0 +\d+s +delete +not in the manifest/,
      );
      expect(await namespace.names("ConfigMap")).toHaveLength(2);
      terminal.stdin.write(`${answer}\n`);

      expect((await terminal.exited).code).toBe(code);
      expect(await namespace.names("ConfigMap")).toEqual(survivors);
    },
  );

  test("shows a progress bar, then the totals and how to undo", async ({ spawn, namespace }) => {
    await namespace.createMany(numbered(20));
    const { stdout } = await spawn("sh", inTerminal(`${kubesweep()} select --kinds cm -l app=shop --qps 25 --yes`))
      .exited;
    expect(stdout).toMatch(/Deleting [█░]+ \d+\/20[\s\S]*Deleted 20 objects in .*\s+Undo: kubesweep restore \w+/);
  });
});

test("puts results on stdout and all else on stderr, with no control characters from the cluster", async ({
  kubesweep,
  namespace,
}) => {
  const role = builder("rbac.authorization.k8s.io/v1", "Role");
  await namespace.createMany([
    configMap("old", SHOP),
    role("red\u001b[31m", { ...SHOP, "kubesweep.dev/keep": "true" }),
  ]);

  const table = await kubesweep([...SELECT, "--dry-run"]);
  expect(table.stdout.split("\n").map((line) => line.replace(/\d+s/, "AGE").split(/ {2,}/))).toEqual([
    ["NAMESPACE", "OBJECT", "AGE", "PLAN", "REASON"],
    [namespace.name, "Role/red [31m", "AGE", "keep", "marked kubesweep.dev/keep=true"],
    [namespace.name, "ConfigMap/old", "AGE", "delete", "matches app=shop"],
    [""],
  ]);
  expect(table.stderr).toMatch(/^Cluster {2}testbed[\s\S]*1 object planned \(1 kept\)/);

  expect((await kubesweep([...SELECT, "--yes", "-o", "name"])).stdout).toBe(`ConfigMap/${namespace.name}/old\n`);
});

test("Ctrl-C stops deleting, and reports exactly what went", async ({ spawnKubesweep, namespace, proxy }) => {
  await namespace.createMany(numbered(300));
  const cli = spawnKubesweep([...SELECT, "--kinds", "cm", "--qps", "50", "--yes", "-o", "json"], {
    kubeconfig: proxy.kubeconfig(),
    input: "",
  });
  await cli.until("deleting to begin", () => proxy.requests({ method: "DELETE" }).length >= 5);

  const { code, stdout, stderr } = await cli.kill("SIGINT");

  const { state, objects } = JSON.parse(stdout);
  const survivors = await namespace.names("ConfigMap");
  expect([code, state]).toEqual([130, "cancelled"]);
  expect(survivors.length).toBeGreaterThan(0);
  expect(objects.filter(({ outcome }) => outcome !== "deleted").map(({ name }) => name)).toEqual(survivors);
  expect(stderr).toContain(`Deleted ${300 - survivors.length} of 300 objects`);
});

test("holds no more requests in flight than --concurrency", async ({ kubesweep, namespace, proxy }) => {
  await namespace.createMany(numbered(250));
  let [inFlight, most] = [0, 0];
  proxy.intercept({ method: "DELETE" }, async ({ rewrite }) => {
    most = Math.max(most, ++inFlight);
    await rewrite(() => void inFlight--);
  });

  expect((await kubesweep([...SELECT, "--concurrency", "3", "--yes"], { kubeconfig: proxy.kubeconfig() })).code).toBe(
    0,
  );
  expect(most).toBe(3);
});

test("a service's held run is listed, then approved past its limit or cancelled", async ({
  startService,
  namespace,
}) => {
  await namespace.createMany([...numbered(2), configMap("live")]);
  const service = await startService(["serve"]);
  const hold = async () => {
    const { code, stderr } = await service.kubesweep([...SELECT, "-n", namespace.name, "--max-deletes", "1", "--yes"]);
    expect(code).toBe(3);
    return /kubesweep approve (\w+) --remote/.exec(stderr)[1];
  };
  const [first, second] = [await hold(), await hold()];
  expect((await service.kubesweep(["runs"])).stdout).toMatch(new RegExp(`${second} .* held .*\\n${first} .* held`));

  expect((await service.kubesweep(["cancel", first])).code).toBe(0);
  expect(await service.kubesweep(["approve", first])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("is cancelled"),
  });
  expect(await namespace.names("ConfigMap")).toHaveLength(3);

  expect(await service.kubesweep(["approve", second])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("Deleted 2 objects"),
  });
  expect(await namespace.names("ConfigMap")).toEqual(["live"]);
});
