import { expect } from "vitest";
import { keptFor, naming, phaseOf, rowOf } from "../../support/decision/fates.ts";
import { OLD, SELECT, webhook } from "../../support/decision/objects.ts";
import { builder, service } from "../../support/objects.ts";
import { test } from "../../support/runners.ts";
import type { Namespace } from "../../testbed/cluster.ts";

const selecting = (...namespaces: Namespace[]) => [
  ...SELECT,
  ...["--kinds", "ns", "-n", namespaces.map(({ name }) => name).join(",")],
];

test("a Namespace stays for a fail-closed webhook from outside, and other needs are only named", async ({
  runner,
  cluster,
}) => {
  const [closed, open] = await Promise.all([1, 2].map(() => cluster.createNamespace({ labels: OLD })));
  await Promise.all([closed, open].map((each) => each.create(service("hook"))));
  await cluster.createMany([
    webhook(`${closed.name}-hook`, { namespace: closed.name, name: "hook" }),
    webhook(`${open.name}-hook`, { namespace: open.name, name: "hook" }, { failurePolicy: "Ignore" }),
  ]);

  const { code, report } = await runner.sweep(selecting(closed, open));

  expect([code, await phaseOf(cluster, closed.name)]).toEqual([0, "Active"]);
  expect(await phaseOf(cluster, open.name)).not.toBe("Active");
  expect(rowOf(report, `Namespace/${closed.name}`)).toMatchObject(keptFor("holds-kept", `${closed.name}-hook`));
  expect(rowOf(report, `Namespace/${open.name}`)).toMatchObject({
    outcome: "deleted",
    message: naming(`${open.name}-hook`),
  });
});

test("a Namespace stays for an APIService that it serves", async ({ runner, cluster, proxy }) => {
  const [serving, dead] = await Promise.all([1, 2].map(() => cluster.createNamespace({ labels: OLD })));
  const group = `${serving.name}.example.com`;
  await serving.create(service("api"));
  const priorities = { groupPriorityMinimum: 100, versionPriority: 100 };
  const spec = { group, version: "v1", service: { namespace: serving.name, name: "api", port: 80 }, ...priorities };
  await cluster.create(builder("apiregistration.k8s.io/v1", "APIService")(`v1.${group}`, {}, { spec }));
  // No pod can answer for it here, and a broken group would keep every Namespace for another reason.
  proxy.intercept({ method: "GET", path: /^\/apis$/ }, ({ rewrite }) =>
    rewrite((list) => ({ ...list, items: list.items.filter(({ metadata }) => metadata.name !== group) })),
  );

  const { code, report } = await runner.sweep(selecting(serving, dead));

  expect([code, await phaseOf(cluster, serving.name)]).toEqual([0, "Active"]);
  expect(await phaseOf(cluster, dead.name)).not.toBe("Active");
  expect(rowOf(report, `Namespace/${serving.name}`)).toMatchObject(keptFor("holds-kept", `APIService/v1.${group}`));
});
