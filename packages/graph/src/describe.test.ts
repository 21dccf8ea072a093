import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import {
  builder,
  configMap,
  deployment,
  persistentVolumeClaim,
  pod,
  secret,
  service,
  statefulSet,
} from "../../../test/support/objects.ts";
import { live } from "../../../test/support/pure-plan.ts";
import { nodeOf, wholeNodeOf } from "./describe.ts";
import { Graph } from "./graph.ts";
import { HELM_RECORDS } from "./kinds/helm.ts";

const custom = (spec) => builder("example.com/v1", "Widget")("w", {}, { spec });
const running = (container) =>
  deployment("d", {}, { spec: { template: { spec: { serviceAccountName: "x", containers: [container] } } } });
const of = (apiVersion, kind, fields) => builder(apiVersion, kind)("o", {}, fields);
const far = { metadata: { namespace: "far" } };

const TARGETS = [
  configMap("it", { params: "yes" }),
  secret("it"),
  secret("afar", {}, far),
  secret("it-key", {}, far),
  service("it"),
  pod("it", { workload: "s" }),
  deployment("it"),
  persistentVolumeClaim("data-db-3"),
  persistentVolumeClaim("data-db-old-0"),
  of("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", {
    spec: { paramKind: { apiVersion: "v1", kind: "ConfigMap" } },
  }),
].map((object) => ({ ...wholeNodeOf(live(object)), labels: object.metadata.labels }));

const RESOURCES = [{ group: "", kind: "Secret", plural: "secrets" }];

function linksOf(node) {
  const graph = new Graph([...TARGETS, node], { resources: RESOURCES });
  const links = ["needs", "serves", "declares"].flatMap((type) =>
    graph.linksFrom(node, type).map(({ to }) => `${type} ${to.uid}`),
  );
  return [...new Set([...links, ...graph.dependentsOf(node).map(({ dependent }) => `owns ${dependent.uid}`)])];
}

const kustomization = (spec) =>
  of("kustomize.toolkit.fluxcd.io/v1", "Kustomization", {
    spec,
    status: { inventory: { entries: [{ id: "shop_it_apps_Deployment" }] } },
  });

test.for([
  ["a field named after a kind", custom({ tls: { credentialName: "it" } }), ["needs Secret/it"]],
  [
    "a reference with a namespace",
    custom({ auth: [{ secretRef: { name: "afar", namespace: "far" } }] }),
    ["needs Secret/afar"],
  ],
  ["one without, which stays at home", custom({ secretName: "afar" }), []],
  ["a typed reference", custom({ workloadRef: { kind: "Deployment", name: "it" } }), ["needs Deployment/it"]],
  [
    "a key selector under any name",
    custom({ password: { name: "it", key: "k" } }),
    ["needs Secret/it", "needs ConfigMap/it"],
  ],
  [
    "a pod spec under any name",
    custom({ backend: { persistentVolumeClaimRef: { name: "data-db-3" } } }),
    ["needs PersistentVolumeClaim/data-db-3"],
  ],
  [
    "a name beside a namespace that is about something else",
    custom({ scope: { namespace: "far", secretName: "it" } }),
    ["needs Secret/it"],
  ],
  ["a kind in an operator's own spelling", custom({ secretRef: { kind: "secret", name: "it" } }), ["needs Secret/it"]],
  ["a key inside a Secret", custom({ secretKey: "it", name: "it" }), []],
  ["labels and selectors", custom({ selector: { secret: "it" }, metadata: { labels: { configMap: "it" } } }), []],
  [
    "a flag",
    running({ args: ["--configmap=$(POD_NAMESPACE)/it", "--tls-secret", "far/afar"] }),
    ["needs ConfigMap/it", "needs Secret/afar"],
  ],
  ["a flag in a script", running({ command: ["sh", "-c", "run --config-map 'it' --verbose"] }), ["needs ConfigMap/it"]],
  ["a variable", running({ env: [{ name: "DB_SECRET_NAME", value: "it" }] }), ["needs Secret/it"]],
  ["a name for tracing", running({ env: [{ name: "OTEL_SERVICE_NAME", value: "it" }] }), []],
  [
    "a StatefulSet's claims, and not a longer name's",
    statefulSet("db", {}, { spec: { volumeClaimTemplates: [{ metadata: { name: "data" } }] } }),
    ["needs PersistentVolumeClaim/data-db-3"],
  ],
  ["a Service's pods", service("s"), ["serves Pod/it"]],
  [
    "an Ingress",
    of("networking.k8s.io/v1", "Ingress", {
      metadata: { annotations: { "x.io/auth-secret": "far/afar" } },
      spec: { defaultBackend: { service: { name: "it" } } },
    }),
    ["needs Secret/afar", "serves Service/it"],
  ],
  ["a budget's empty selector", of("policy/v1", "PodDisruptionBudget", { spec: { selector: {} } }), ["serves Pod/it"]],
  ["its absent one", of("policy/v1", "PodDisruptionBudget", { spec: {} }), []],
  [
    "a Role's names",
    of("rbac.authorization.k8s.io/v1", "Role", {
      rules: [{ apiGroups: [""], resources: ["secrets"], resourceNames: ["it"] }],
    }),
    ["needs Secret/it"],
  ],
  [
    "a storage class's template",
    of("storage.k8s.io/v1", "StorageClass", {
      parameters: { "a/secret-name": "$" + "{pvc.name}-key", "a/secret-namespace": "far" },
    }),
    ["needs Secret/it-key"],
  ],
  [
    "parameters by selector",
    of("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding", {
      metadata: { namespace: undefined },
      spec: { policyName: "o", paramRef: { selector: { matchLabels: { params: "yes" } } } },
    }),
    ["needs ValidatingAdmissionPolicy/o", "needs ConfigMap/it"],
  ],
  ["a Kustomization that prunes", kustomization({ prune: true }), ["declares Deployment/it", "owns Deployment/it"]],
  ["one that orphans", kustomization({ prune: true, deletionPolicy: "Orphan" }), ["declares Deployment/it"]],
  [
    "a ConditionalTTL's target",
    of("cleaner.vtex.io/v1alpha1", "ConditionalTTL", {
      spec: { targets: [{ reference: { kind: "Secret", name: "it" } }] },
    }),
    [],
  ],
])("reads the edges of %s", ([, object, links]) => {
  expect(linksOf(wholeNodeOf(live(object)))).toEqual(links);
});

test("keeps only the identities of a Helm record, its hooks' among them", () => {
  const manifest = (object) => `---\n# Source: chart\n${JSON.stringify(object)}\n`;
  const release = { manifest: manifest(secret("it")), hooks: [{ manifest: manifest(configMap("it")) }] };
  const data = { release: btoa(gzipSync(JSON.stringify(release)).toString("base64")) };
  const record = live(secret("record", { owner: "helm", name: "shop", status: "deployed" }, { data }));

  const node = nodeOf(record, HELM_RECORDS.facts(record));

  expect(linksOf(node)).toEqual(["declares Secret/it", "declares ConfigMap/it"]);
  expect(JSON.stringify(node)).not.toContain("correct-horse");
});

test.for([
  null,
  "text",
  { phase: { toString: "x" } },
  5,
  [null, [1]],
  { conditions: "none", inventory: { entries: [{}] }, resources: [null], destination: null },
])("reads a custom resource whose spec and status are %j", (content) => {
  const kinds = [
    ["example.com/v1", "Widget"],
    ["kustomize.toolkit.fluxcd.io/v1", "Kustomization"],
    ["helm.toolkit.fluxcd.io/v2", "HelmRelease"],
    ["argoproj.io/v1alpha1", "Application"],
  ];
  const nodes = kinds.map(([apiVersion, kind]) =>
    wholeNodeOf(live(of(apiVersion, kind, { spec: content, status: content }))),
  );
  expect(nodes.flatMap(linksOf)).toEqual([]);
});
