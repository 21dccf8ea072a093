import assert from "node:assert/strict";
import { clusterPolicy, installCrds, statusOf, sweepPolicy, withTtl } from "../../support/custom-resources.ts";
import { configMap } from "../../support/objects.ts";
import type { Json } from "../../testbed/api.ts";
import type { Client } from "../../testbed/client.ts";
import type { Cluster, Namespace } from "../../testbed/cluster.ts";
import { startFaultProxy } from "../../testbed/fault-proxy.ts";
import { uniqueName } from "../../testbed/identities.ts";
import { until } from "../../testbed/poll.ts";
import type { Bench } from "../bench.ts";
import { seedCrds } from "../seed.ts";
import type { Row } from "../table.ts";

export const title = "objects that expire over ten seconds, under a watching policy, with and without many CRDs";
export const rounds = 1;

const SPREAD_MS = 10_000;
/** The first expires only when all have been created. */
const LEAD_MS = 3000;
const LEAD_MS_EACH = 5;
const WATCHING = { rule: "expired", kinds: ["cm"], watch: true, action: "delete" };

/** Where the objects are, and the policy that watches them. */
interface Layout {
  namespaces: Namespace[];
  policy: Json;
  /** The client that holds the policy. */
  home: Client;
}

export async function run(bench: Bench): Promise<Row[]> {
  const { cluster } = bench;
  await installCrds(cluster);
  const [count, crds, spaces] = [1000, 200, 100].map(bench.size);
  let seeded: Promise<unknown> | undefined;
  const withCrds = async (layout: Layout) => {
    seeded ??= seedCrds(cluster, crds);
    await seeded;
    return measure(bench, count, layout);
  };
  // Two comparisons, so that no round of the first meets the CRDs.
  const results = {
    ...(await bench.compare({ plain: async () => measure(bench, count, await oneNamespace(cluster)) })),
    ...(await bench.compare({
      crds: async () => withCrds(await oneNamespace(cluster)),
      spread: async () => withCrds(await manyNamespaces(cluster, spaces)),
    })),
  };
  const names = { plain: "one namespace", crds: `${crds} CRDs`, spread: `${crds} CRDs, ${spaces} namespaces` };
  return Object.entries(results).flatMap(([variant, { early, median, p99, longest }]) => [
    { name: `${names[variant]}, deleted early`, value: early, unit: "objects", atMost: 0, note: `of ${count}` },
    { name: `${names[variant]}, delay, median`, value: median, unit: "s" },
    { name: `${names[variant]}, delay, 99th percentile`, value: p99, unit: "s", atMost: 2 },
    { name: `${names[variant]}, delay, longest`, value: longest, unit: "s" },
  ]);
}

async function oneNamespace(cluster: Cluster): Promise<Layout> {
  const namespace = await cluster.createNamespace();
  return { namespaces: [namespace], policy: sweepPolicy("ttl", WATCHING), home: namespace };
}

async function manyNamespaces(cluster: Cluster, count: number): Promise<Layout> {
  const prefix = uniqueName("team");
  const namespaces = await Promise.all(
    Array.from({ length: count }, (_, index) => cluster.createNamespace({ name: `${prefix}-${index}` })),
  );
  return { namespaces, policy: clusterPolicy("ttl", { ...WATCHING, namespaces: [`${prefix}-*`] }), home: cluster };
}

/** A delay is from an object's expiry until its DELETE reaches the proxy in front of the API server. */
async function measure(bench: Bench, count: number, { namespaces, policy, home }: Layout) {
  const proxy = await startFaultProxy(bench.cluster);
  try {
    const redis = await bench.redis();
    const route = { name: "recorded", url: proxy.url, kubeconfig: proxy.kubeconfig() };
    const service = await bench.service(route, ["serve", "--redis", redis.url]);
    await Promise.all(namespaces.map((namespace) => namespace.create(withTtl("live", "1h"))));
    await home.create(policy);
    await until("the first run", async () => (await statusOf(home, policy.kind, "ttl"))?.lastRun);

    const first = Date.now() + LEAD_MS + LEAD_MS_EACH * count;
    const expiries = Array.from({ length: count }, (_, index) => first + Math.floor((SPREAD_MS * index) / count));
    await bench.cluster.createMany(
      expiries.map((time, index) => {
        const annotations = { "kubesweep.dev/expires": new Date(time).toISOString() };
        const namespace = namespaces[index % namespaces.length].name;
        return configMap(`object-${index}`, {}, { metadata: { namespace, annotations } });
      }),
    );
    assert.ok(Date.now() < first, "the objects began to expire before all were created");

    const deletes = () => proxy.requests(({ method, status }) => method === "DELETE" && status === 200);
    await service.process.until("every delete", () => deletes().length >= count, 120_000);
    for (const namespace of namespaces) assert.deepEqual(await namespace.names("ConfigMap"), ["live"]);
    await service.process.kill();
    await home.delete(policy.kind, "ttl");

    const delays = deletes()
      .map(({ path, time }) => (time - expiries[Number(path.split("-").at(-1))]) / 1000)
      .sort((a, b) => a - b);
    const percentile = (share: number) => delays[Math.ceil(share * count) - 1];
    // A median over the rounds would hide an early delete in one of them.
    const early = delays.filter((delay) => delay < 0).length;
    assert.equal(early, 0, "objects were deleted early");
    return { early, median: percentile(0.5), p99: percentile(0.99), longest: percentile(1) };
  } finally {
    await proxy.stop();
  }
}
