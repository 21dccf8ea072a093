import { describe, expect, test } from "vitest";
import { InputError } from "./input-error.ts";
import { parsePolicy } from "./policy.ts";

const document = (kind, spec, metadata = {}) => ({
  apiVersion: "kubesweep.dev/v1alpha1",
  kind,
  metadata: { name: "old", ...metadata },
  spec,
});
const refusal = (input) =>
  parsePolicy(input).then(
    () => "accepted",
    (error) => (error instanceof InputError ? error.message : Promise.reject(error)),
  );

describe("a policy must narrow its scope", () => {
  test.for([
    { rule: "select", selector: "app=shop" },
    { rule: "select", selector: "gen<7" },
    { rule: "select", owner: { kind: "Shop", name: "a" } },
    { rule: "select", kinds: ["jobs"], olderThan: "1d" },
    { rule: "select", kinds: ["jobs"], selector: "!keep" },
    { rule: "prune", selector: "app=shop", wanted: [], allowEmpty: true },
    { rule: "expired" },
    { rule: "expired", defaultTtl: "3d", kinds: ["Namespace"], namespaces: ["preview-*"] },
    { rule: "pods" },
  ])("accepts %j", async (spec) => {
    expect(await parsePolicy(spec)).toMatchObject(spec);
  });

  test.for([
    { rule: "select", selector: "app!=x" },
    { rule: "select", kinds: ["jobs"] },
    { rule: "select", kinds: ["*", "pvc"], olderThan: "1d" },
    { rule: "select", olderThan: "1d", namespaces: ["shop"] },
    { rule: "prune", selector: "app=shop" },
    { rule: "prune", selector: "app=shop", wanted: [] },
    { rule: "prune", kinds: ["cm"], selector: "!a", wanted: [{ kind: "ConfigMap", name: "a" }] },
    { rule: "prune", directive: { kinds: [{ kind: "ConfigMap" }] }, wanted: [{ kind: "ConfigMap", name: "a" }] },
    { rule: "expired", defaultTtl: "3d", kinds: ["Namespace"] },
    { rule: "expired", defaultTtl: "3d", kinds: ["Namespace"], namespaces: ["*"] },
    { rule: "unused", owner: { kind: "Shop", name: "a" } },
    { rule: "unused", selector: "app=shop", include: ["in-use"] },
  ])("refuses %j", async (spec) => {
    expect(await refusal(spec)).toMatch(new RegExp(`^${spec.rule} needs `));
  });
});

test.for([
  [{ Selector: "a" }, 'spec: unknown field "Selector". Did you mean "selector"?'],
  [{ rule: "Pods" }, 'Did you mean "pods"?'],
  [{ owner: { kind: "a", nmae: "b" } }, 'spec.owner: unknown field "nmae". Did you mean "name"?'],
  [{ selector: null }, "spec.selector: has no value"],
  [{ olderThan: 10 }, "give a duration its unit"],
  [{ namespaces: "shop" }, "must be a list"],
  [{ namespaces: [] }, "an empty list is refused"],
  [{ kinds: ["deploy,cm"] }, "is not a kind"],
  [{ backup: "false" }, "without quotes"],
  [{ defaultTtl: "1d" }, "belongs to the rule expired"],
  [{ where: "objet.kind == 'Pod'" }, "where: "],
  [{ every: "1m", watch: true }, "only one of"],
])("says how to mend %j", async ([fields, message]) => {
  expect(await refusal(document("ClusterSweepPolicy", { rule: "pods", ...fields }))).toContain(message);
});

test("says that a field which lost its indentation belongs under spec", async () => {
  const policy = { ...document("ClusterSweepPolicy", { rule: "pods" }), namespaces: ["shop"] };
  expect(await refusal(policy)).toBe('unknown field "namespaces". Indent it under spec.');
});

test("confines a SweepPolicy to its namespace", async () => {
  const inShop = (fields) => document("SweepPolicy", { rule: "pods", ...fields }, { namespace: "shop" });
  expect(await parsePolicy(inShop({}))).toMatchObject({ name: "shop/old", namespaces: ["shop"], confinedTo: "shop" });

  const beyond = [
    { namespaces: ["*"] },
    { clusterScoped: true },
    { clusters: ["other"] },
    { owner: { kind: "a", name: "b", namespace: "other" } },
  ];
  for (const fields of beyond) expect(await refusal(inShop(fields))).toContain("reaches only its own namespace");
});
