import { expect } from "vitest";
import { outputOf } from "../../support/decision/charts.ts";
import { expectFates, made, naming } from "../../support/decision/fates.ts";
import { atTerminal } from "../../support/decision/interfaces.ts";
import { KEEP, labelledThroughout, OLD } from "../../support/decision/objects.ts";
import { test as base } from "../../support/fixtures.ts";
import { configMap, deployment, secret } from "../../support/objects.ts";

const PLAN = ["select", "-l", "app=old", "--dry-run"];

interface Children {
  /** Of the Deployment that goes. */
  cascaded: string[];
  /** Selected, but their Deployment is not. */
  controlled: string[];
}

const test = base.extend<{ children: Children }>({
  children: async ({ namespace }, use) => {
    await namespace.createMany([
      // By kind and name alone, the marked one would come last.
      configMap("dead", OLD),
      secret("marked", { ...OLD, ...KEEP }),
      labelledThroughout("legacy", OLD, 3),
      deployment("live", {}, { spec: { replicas: 4, template: { metadata: { labels: OLD } } } }),
    ]);
    const childrenOf = async (name: string, pods: number) => [
      ...(await made(namespace, "Pod", `workload=${name}`, pods)),
      ...(await made(namespace, "ReplicaSet", `workload=${name}`)),
    ];
    await use({ cascaded: await childrenOf("legacy", 3), controlled: await childrenOf("live", 4) });
  },
});

const lineOf = (table: string, ref: string) => table.split("\n").find((line) => line.includes(` ${ref} `));

test("the table puts kept rows first and deletes last, and folds what controllers made", async ({
  kubesweep,
  children,
}) => {
  const { stdout, stderr } = await kubesweep(PLAN);

  const lines = stdout.trimEnd().split("\n");
  expect(lines.slice(-2)).toEqual([lineOf(stdout, "ConfigMap/dead"), lineOf(stdout, "Deployment/legacy")]);
  expect(lineOf(stdout, "Secret/marked")).toMatch(/ keep +marked/);
  expect(lineOf(stdout, "Deployment/legacy")).toMatch(/ delete +matches app=old; takes 1 ReplicaSet, 3 Pods$/);
  expect([...children.cascaded, ...children.controlled].filter((ref) => lineOf(stdout, ref))).toEqual([]);
  expect(stdout + stderr, "the five children of the live Deployment are one count").toMatch(/\b5 /);
});

test("-o wide gives each folded object a row, and -o name lists direct deletes alone", async ({
  kubesweep,
  namespace,
  children,
}) => {
  const { code, stdout, stderr } = await kubesweep([...PLAN, "-o", "wide"]);

  expect(code, stderr).toBe(0);
  for (const ref of children.cascaded) expect(lineOf(stdout, ref)).toEqual(naming("goes with Deployment/legacy"));
  for (const ref of children.controlled) expect(lineOf(stdout, ref)).toMatch(/ keep +controlled by/);
  expect(await outputOf(kubesweep([...PLAN, "-o", "name"]))).toBe(
    `ConfigMap/${namespace.name}/dead\nDeployment/${namespace.name}/legacy\n`,
  );
});

test.runIf(process.platform === "linux")(
  "the prompt counts what goes with the deletes",
  async ({ spawn, namespace, children }) => {
    const terminal = spawn("sh", atTerminal("select -l app=old"));
    await terminal.until("the question", () => terminal.stdout.includes("[y/N]"));

    expect(terminal.stdout).toContain("Delete 2 objects, and 4 with them? [y/N]");
    terminal.stdin.write("y\n");

    expect((await terminal.exited).code).toBe(0);
    await expectFates(namespace, {
      live: ["Secret/marked", ...children.controlled],
      gone: ["ConfigMap/dead", "Deployment/legacy", ...children.cascaded],
    });
  },
);
