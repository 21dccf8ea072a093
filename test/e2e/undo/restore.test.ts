import { readFile, rm, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "vitest";
import { configMap, secret } from "../../support/objects.ts";
import { backupFile, json, KEEP_UNTIL, OLD, outcomesOf, runsFolder, test } from "./fixtures.ts";

for (const where of ["in process", "through a service"]) {
  test(`restore ${where} plans, asks, takes names, never overwrites and can be repeated`, async ({
    namespace,
    kubesweep,
    startService,
    sweep,
  }) => {
    const cli = where === "in process" ? kubesweep : (await startService(["serve"])).kubesweep;
    await namespace.createMany([secret("a", OLD), ...["c", "b", "taken"].map((name) => configMap(name, OLD))]);
    const id = await sweep([], cli);
    const taken = await namespace.create(configMap("taken", {}, { data: { key: "newer" } }));

    const [plan, unasked, unknown] = await Promise.all([
      cli(["restore", id, "--dry-run"]),
      cli(["restore", id]),
      cli(["restore", id, "cm/b", "cm/a", "--yes"]),
    ]);
    expect(plan.code).toBe(0);
    expect(
      plan.stdout
        .trim()
        .split("\n")
        .map((line) => line.split(/ +/).slice(1, 3).join(" ")),
    ).toEqual([
      "OBJECT PLAN",
      "ConfigMap/b restore",
      "ConfigMap/c restore",
      "ConfigMap/taken exists",
      "Secret/a restore",
    ]);
    expect(unasked).toMatchObject({ code: 3, stderr: expect.stringContaining("Pass --yes") });
    expect(unknown).toMatchObject({ code: 2, stderr: expect.stringContaining("has no cm/a") });
    expect(await namespace.names("ConfigMap", "app=old")).toEqual([]);

    expect(outcomesOf(await json(cli, ["restore", id, "cm/b", "--yes"]))).toEqual({ "ConfigMap/b": "restored" });
    expect((await json(cli, ["restore", id, "--yes"])).counts).toMatchObject({ restored: 2, exists: 2 });
    expect((await json(cli, ["restore", id, "--yes"])).counts).toMatchObject({ restored: 0, exists: 4 });
    expect(await namespace.get("ConfigMap", "taken")).toEqual(taken);
  });

  test(`the version that is deleted ${where} is the one saved, though it changed in between`, async ({
    namespace,
    kubesweep,
    startService,
    proxy,
    sweep,
  }) => {
    const kubeconfig = proxy.kubeconfig();
    const cli =
      where === "in process"
        ? (args) => kubesweep(args, { kubeconfig })
        : (await startService(["serve"], { kubeconfig })).kubesweep;
    await namespace.createMany([configMap("busy", OLD), configMap("spared", OLD)]);
    const before = (name: string, patch: object) =>
      proxy.intercept({ method: "DELETE", path: name }, () => namespace.patch("ConfigMap", name, patch), { times: 1 });
    before("busy", { data: { key: "last words" } });
    before("spared", { metadata: { labels: { app: "new" } } });
    const id = await sweep([], cli);
    await namespace.delete("ConfigMap", "spared");

    expect(outcomesOf(await json(cli, ["restore", id, "--yes"]))).toEqual({ "ConfigMap/busy": "restored" });
    expect((await namespace.get("ConfigMap", "busy")).data).toEqual({ key: "last words" });
  });
}

test("runs lists local runs, and a backup outlives the record of its run", async ({
  namespace,
  kubesweep,
  home,
  sweep,
}) => {
  await namespace.create(configMap("a", OLD));
  const id = await sweep();
  const [list, one] = await Promise.all([kubesweep(["runs"]), json(kubesweep, ["runs", id])]);
  expect(list.stdout).toMatch(new RegExp(`^${id} .* testbed +select +done +1 +1 `, "m"));
  expect(outcomesOf(one)).toEqual({ "ConfigMap/a": "deleted" });

  await rm(runsFolder(home), { recursive: true });

  expect((await json(kubesweep, ["explain", "cm/a"])).deletion).toMatchObject({ runId: id, policy: "select" });
  expect((await json(kubesweep, ["restore", id, "--yes"])).counts.restored).toBe(1);
});

test("restore follows the server and not the context's name, unless told", async ({
  cluster,
  namespace,
  kubesweep,
  proxy,
  sweep,
}) => {
  await namespace.createMany([configMap("a", OLD), configMap("b", OLD)]);
  const id = await sweep();
  const elsewhere = { kubeconfig: proxy.kubeconfig() };

  const refused = await kubesweep(["restore", id, "--yes"], elsewhere);
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining(`deleted from ${cluster.url}`) });
  expect(proxy.requests()).toEqual([]);

  await json(kubesweep, ["restore", id, "cm/a", "--yes"], { kubeconfig: cluster.kubeconfig({ name: "renamed" }) });
  await json(kubesweep, ["restore", id, "cm/b", "--yes", "--context", "testbed"], elsewhere);
  expect(await namespace.names("ConfigMap", "app=old")).toEqual(["a", "b"]);
});

test("a restore finishes what a lost answer or a refused patch left half done", async ({
  namespace,
  kubesweep,
  proxy,
  sweep,
}) => {
  const cli = (args) => kubesweep(args, { kubeconfig: proxy.kubeconfig() });
  await namespace.apply(configMap("unanswered", OLD), "deployer");
  await namespace.apply(secret("unpatched", OLD), "deployer");
  const id = await sweep([], cli);
  proxy.intercept({ method: "POST", path: "configmaps" }, (exchange) => exchange.dropResponse(), { times: 1 });
  proxy.intercept({ method: "PATCH", path: "unpatched" }, (exchange) => exchange.respond(403), { times: 1 });

  expect((await json(cli, ["restore", id, "--yes"])).objects).toMatchObject([
    { outcome: "restored", message: "" },
    { outcome: "restored", message: expect.stringContaining("until you restore it again") },
  ]);
  await json(cli, ["restore", id, "--yes"]);

  for (const { metadata } of [
    await namespace.get("ConfigMap", "unanswered"),
    await namespace.get("Secret", "unpatched"),
  ]) {
    expect(metadata.managedFields.map(({ manager }) => manager)).toEqual(["deployer"]);
    expect(metadata.annotations).toHaveProperty([KEEP_UNTIL]);
  }
});

test("every object that is gone can be restored after SIGKILL in mid-sweep", async ({
  namespace,
  kubesweep,
  spawnKubesweep,
  proxy,
  home,
}) => {
  const options = { kubeconfig: proxy.kubeconfig() };
  const all = Array.from({ length: 120 }, (_, index) => configMap(`c${index}`, OLD, { data: { key: `${index}` } }));
  await namespace.createMany(all);
  proxy.intercept({ method: "DELETE" }, (exchange) => exchange.forward(), { times: 40 });
  proxy.intercept({ method: "DELETE" }, (exchange) => exchange.hang());
  const child = spawnKubesweep(["select", "-l", "app=old", "--yes"], options);
  await child.until("40 deletes", async () => (await namespace.names("ConfigMap", "app=old")).length === 80);
  const [{ id }] = await json(kubesweep, ["runs"]);
  expect((await kubesweep(["restore", id, "--yes"], options)).stderr).toContain("is sweeping");
  await child.kill();

  // As if a crash had also cut a chunk short, and another process had since been given the id of the dead one.
  await writeFile(backupFile(home, id), Buffer.from([0, 0, 1, 0, 1, 2]), { flag: "a" });
  expect(await json(kubesweep, ["runs", id])).toMatchObject({ state: "failed" });
  const record = join(runsFolder(home), id, "run.json");
  await writeFile(record, JSON.stringify({ ...JSON.parse(await readFile(record, "utf8")), pid: process.pid }));
  await utimes(record, new Date(), new Date(Date.now() - 120_000));

  expect((await json(kubesweep, ["restore", id, "--yes"], options)).counts).toMatchObject({ restored: 40, exists: 80 });
  const contents = (objects) => Object.fromEntries(objects.map(({ metadata, data }) => [metadata.name, data]));
  expect(contents(await namespace.list("ConfigMap", "app=old"))).toEqual(contents(all));
});
