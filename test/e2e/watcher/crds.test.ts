import { expect } from "vitest";
import { clusterPolicy, conditionalTtl, sweepPolicy, target } from "../../support/custom-resources.ts";
import { test } from "../../support/watching.ts";

function undescribed(schema, path: string): string[] {
  const fields = Object.entries((schema.items ?? schema).properties ?? {});
  return [schema.description ? [] : path, fields.map(([name, field]) => undescribed(field, `${path}.${name}`))].flat(2);
}

test("the printed CRDs apply, describe every field and give kubectl its columns", async ({
  cluster,
  namespace,
  kubesweep,
  kubectl,
}) => {
  const { stdout: input } = await kubesweep(["crds"]);
  const applied = await kubectl(["apply", "-f", "-", "-o", "json"], { input });
  const { items } = JSON.parse(applied.stdout);
  expect(items).toHaveLength(3);
  expect(items.flatMap(({ spec }) => undescribed(spec.versions[0].schema.openAPIV3Schema, spec.names.kind))).toEqual(
    [],
  );

  await cluster.create(clusterPolicy("shown", { rule: "pods" }));
  await namespace.create(conditionalTtl("shown", { ttl: "48h" }));
  const { stdout } = await kubectl(["get", "csweep,cttl"]);
  expect(stdout).toMatch(/RULE +ACTION +READY +STATUS +LAST RUN +PLANNED +DELETED +AGE\n\S+shown +pods +report/);
  expect(stdout).toMatch(/AGE +TTL +STATUS\n\S+shown +\S+ +48h/);
});

test("a bad policy is refused when it is applied", async ({ cluster, namespace, kubectl }) => {
  const refusals = [
    [clusterPolicy, { rule: "prune" }, "Unsupported value"],
    [clusterPolicy, { rule: "select" }, "select needs"],
    [clusterPolicy, { rule: "select", selector: "" }, "at least 1"],
    [clusterPolicy, { rule: "unused" }, "unused needs"],
    [clusterPolicy, { rule: "unused", selector: "a", watch: true }, "can't be watched"],
    [clusterPolicy, { rule: "expired", defaultTtl: "1d" }, "defaultTtl needs"],
    [clusterPolicy, { rule: "expired", defaultTtl: "1d", kinds: ["ns"] }, "defaultTtl needs"],
    [clusterPolicy, { rule: "pods", defaultTtl: "1d", selector: "a" }, "belongs to the rule expired"],
    [clusterPolicy, { rule: "pods", olderThan: "10" }, "should match"],
    [clusterPolicy, { rule: "pods", namespaces: [] }, "at least 1"],
    [clusterPolicy, { rule: "pods", maxDeletes: -1 }, "greater than or equal to 0"],
    [clusterPolicy, { rule: "pods", every: "1m", watch: true }, "only one of"],
    [clusterPolicy, { rule: "pods", every: "500ms" }, "1s or more"],
    [clusterPolicy, { rule: "pods", schedule: "* * * * * *" }, "five fields"],
    [clusterPolicy, { rule: "pods", timeZone: "UTC" }, "needs a schedule"],
    [sweepPolicy, { rule: "leases" }, "Unsupported value"],
    [sweepPolicy, { rule: "expired", watch: true }, "must name its kinds"],
    [sweepPolicy, { rule: "expired", watch: true, kinds: ["*.apps"] }, "must name its kinds"],
    [sweepPolicy, { rule: "expired", defaultTtl: "1d" }, "defaultTtl needs"],
    [conditionalTtl, {}, "Required value"],
    [conditionalTtl, { ttl: "10" }, "duration"],
    [conditionalTtl, { ttl: "1h", targets: [target("time")] }, "can't be called time"],
  ];
  for (const [build, spec, message] of refusals) {
    await expect(namespace.create(build("bad", spec)), JSON.stringify(spec)).rejects.toThrow(message);
  }

  const unknown = [
    clusterPolicy("typo", { rule: "pods", selecter: "a" }),
    sweepPolicy("far", { rule: "pods", namespaces: ["a"] }),
  ];
  const { stderr } = await kubectl(["apply", "-f", "-"], {
    input: unknown.map((each) => JSON.stringify(each)).join("\n"),
  });
  expect(stderr).toMatch(/unknown field "spec.selecter".*unknown field "spec.namespaces"/s);

  await namespace.createMany([
    clusterPolicy("previews", {
      rule: "expired",
      kinds: ["Namespace"],
      namespaces: ["preview-*"],
      defaultTtl: "3d",
      watch: true,
    }),
    clusterPolicy("weekly", { rule: "pods", every: "1w" }),
    clusterPolicy("daily", { rule: "pods", schedule: "@daily" }),
    sweepPolicy("pods", { rule: "pods", watch: true }),
  ]);
  expect(await cluster.names("ClusterSweepPolicy")).toEqual(["daily", "previews", "weekly"]);
});
