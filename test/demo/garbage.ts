import { configMap, deployment, lease, node, pod, secret, service } from "../support/objects.ts";
import type { Json } from "../testbed/api.ts";
import type { Cluster } from "../testbed/cluster.ts";
import { until } from "../testbed/poll.ts";

const shop = (generation: number) => ({ app: "shop", generation: String(generation) });
const annotated = (annotations: object) => ({ metadata: { annotations } });
const mounting = (name: string) => ({ spec: { volumes: [{ name, secret: { secretName: name } }] } });

/** What the billing team's repository holds today. */
export const BILLING_MANIFEST: Json[] = [
  deployment("invoices", { app: "billing" }),
  service("invoices", { app: "billing" }),
  configMap("rates-2027", { app: "billing" }),
];

/** A small company's cluster after a year: each sort of leftover, beside what only looks like one. */
export async function fillWithGarbage(cluster: Cluster): Promise<void> {
  const store = await cluster.createNamespace({ name: "shop" });
  await store.createMany([
    ...[5, 6, 7].map((generation) => configMap(`cart-v${generation}`, shop(generation))),
    deployment("cart-v6", shop(6), { spec: { replicas: 0 } }),
    deployment("cart-v7", shop(7)),
    secret("payment-keys", shop(4), annotated({ "helm.sh/resource-policy": "keep" })),
    pod("checkout-evicted", {}, { status: { phase: "Failed", reason: "Evicted" } }),
    pod("search-after-reboot", {}, { status: { phase: "Failed", reason: "NodeShutdown" } }),
    pod("migration", {}, { status: { phase: "Succeeded" } }),
  ]);

  const billing = await cluster.createNamespace({ name: "billing" });
  const labels = { app: "billing" };
  await billing.createMany([
    ...BILLING_MANIFEST,
    deployment("invoices-legacy", labels, { spec: { replicas: 0 } }),
    configMap("rates-2026", labels),
    secret("ledger-db", labels),
    pod("year-end-report", {}, mounting("ledger-db")),
  ]);
  await until("the Service's Endpoints", () => billing.get("Endpoints", "invoices"));
  for (const space of [store, billing])
    await until("the ReplicaSets", async () => (await space.names("ReplicaSet")).length === 2);

  const previews = { "preview-481": "2020-01-01", "preview-502": "2020-01-01", "preview-517": "2999-01-01" };
  for (const [name, date] of Object.entries(previews)) {
    await cluster.createNamespace({ name, annotations: { "kubesweep.dev/expires": date } });
  }
  await cluster.in("preview-502").create(configMap("load-test-results", { "kubesweep.dev/keep": "true" }));

  await cluster.create(node("worker-1"));
  const silent = { spec: { renewTime: "2020-01-01T00:00:00.000000Z" } };
  await cluster.in("kube-node-lease").createMany([lease("worker-1", {}, silent), lease("worker-2", {}, silent)]);
}

/** Something for the dashboard to show, and to keep doing. */
export async function addPolicies(cluster: Cluster): Promise<void> {
  const policies = {
    previews: { rule: "expired", kinds: ["Namespace"], namespaces: ["preview-*"], watch: true, action: "delete" },
    "dead-pods": { rule: "pods", every: "1m", action: "delete" },
    "unused-config": { rule: "unused", selector: "app", schedule: "0 3 * * *" },
  };
  for (const [name, spec] of Object.entries(policies)) {
    await cluster.create({
      apiVersion: "kubesweep.dev/v1alpha1",
      kind: "ClusterSweepPolicy",
      metadata: { name },
      spec,
    });
  }
  for (const minutes of [2, 10]) {
    await cluster.createNamespace({
      name: `preview-6${minutes}0`,
      annotations: { "kubesweep.dev/ttl": `${minutes}m` },
    });
  }
}
