import { InputError } from "@kubesweep/policy/syntax";
import { expect, test } from "vitest";
import { parseDocuments } from "./documents.ts";
import { buildPruneSpec, formatPruneSpec } from "./prune-spec.ts";

const labelSelector = "addon.kops.k8s.io/name=coredns,app.kubernetes.io/managed-by=kops";
const { spec, warnings } = buildPruneSpec(
  [
    { group: "", kind: "ConfigMap", namespace: "kube-system", name: "a" },
    { group: "", kind: "ConfigMap", namespace: "123", name: "a" },
    { group: "", kind: "ConfigMap", namespace: "kube-system", name: "b" },
    { group: "apps", kind: "Deployment", name: "a" },
    { group: "rbac.authorization.k8s.io", kind: "ClusterRole", namespace: "kube-system", name: "a" },
    { group: "", kind: "Namespace", name: "dns" },
    { group: "apiextensions.k8s.io", kind: "CustomResourceDefinition", name: "zones.example.com" },
    { group: "", kind: "Secret", namespace: "dns", name: "a" },
    { group: "", kind: "Secret", namespace: "dns", name: "b" },
    { group: "serving.knative.dev", kind: "Service", namespace: "dns", name: "a" },
  ],
  { addon: "coredns" },
);

test("lists the same thirteen kinds for any manifest, by group and then kind", () => {
  const order = spec.kinds.map(({ group = "", kind }) => `${group} ${kind}`);
  expect(order).toHaveLength(13);
  expect(order).toEqual(order.toSorted());
});

test("gives namespaces only to namespaced kinds that the manifest has in one", () => {
  expect(spec.kinds.filter(({ namespaces }) => namespaces)).toStrictEqual([
    { kind: "ConfigMap", namespaces: ["123", "kube-system"], labelSelector },
  ]);
});

test("warns once of each other kind, but not of Namespaces and CRDs", () => {
  expect(warnings.map((warning) => warning.split(" ")[0])).toEqual(["Secret", "Service.serving.knative.dev"]);
});

test("prints YAML that reads back the same", () => {
  expect(parseDocuments(formatPruneSpec(spec), "spec")[0].value).toStrictEqual(spec);
});

test("takes a selector in place of the add-on's labels", () => {
  const { kinds } = buildPruneSpec([], { addon: "coredns", selector: "app=dns" }).spec;
  expect(new Set(kinds.map((kind) => kind.labelSelector))).toEqual(new Set(["app=dns"]));
});

test.each([{}, { addon: "" }, { addon: "a,b" }, { selector: "" }, { selector: "app!=dns" }])(
  "refuses %j",
  (options) => {
    expect(() => buildPruneSpec([], options)).toThrow(InputError);
  },
);
