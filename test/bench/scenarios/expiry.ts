import assert from "node:assert/strict";
import { annotated, installCrds, statusOf, sweepPolicy, withTtl } from "../../support/custom-resources.ts";
import { startFaultProxy } from "../../testbed/fault-proxy.ts";
import { until } from "../../testbed/poll.ts";
import type { Bench } from "../bench.ts";
import type { Row } from "../table.ts";

export const title = "objects that expire over ten seconds, under a watching policy";
export const rounds = 1;

const SPREAD_MS = 10_000;
/** The first expires only when all have been created. */
const LEAD_MS = 3000;
const LEAD_MS_EACH = 5;

export async function run(bench: Bench): Promise<Row[]> {
  await installCrds(bench.cluster);
  const count = bench.size(1000);
  const { serve } = await bench.compare({ serve: () => measure(bench, count) });
  return [
    { name: "deleted early", value: serve?.early, unit: "objects", atMost: 0, note: `of ${count}` },
    { name: "delay, median", value: serve?.median, unit: "s" },
    { name: "delay, 99th percentile", value: serve?.p99, unit: "s", atMost: 2 },
    { name: "delay, longest", value: serve?.longest, unit: "s" },
  ];
}

/** A delay is from an object's expiry until its DELETE reaches the proxy in front of the API server. */
async function measure(bench: Bench, count: number) {
  const namespace = await bench.cluster.createNamespace();
  const proxy = await startFaultProxy(bench.cluster);
  try {
    const redis = await bench.redis();
    const route = { name: "recorded", url: proxy.url, kubeconfig: proxy.kubeconfig() };
    const service = await bench.service(route, ["serve", "--redis", redis.url]);
    await namespace.create(withTtl("live", "1h"));
    await namespace.create(sweepPolicy("ttl", { rule: "expired", kinds: ["cm"], watch: true, action: "delete" }));
    await until("the first run", async () => (await statusOf(namespace, "SweepPolicy", "ttl"))?.lastRun);

    const first = Date.now() + LEAD_MS + LEAD_MS_EACH * count;
    const expiries = Array.from({ length: count }, (_, index) => first + Math.floor((SPREAD_MS * index) / count));
    await namespace.createMany(
      expiries.map((time, index) =>
        annotated(`object-${index}`, { "kubesweep.dev/expires": new Date(time).toISOString() }),
      ),
    );
    assert.ok(Date.now() < first, "the objects began to expire before all were created");

    const deletes = () => proxy.requests(({ method, status }) => method === "DELETE" && status === 200);
    await service.process.until("every delete", () => deletes().length >= count, 120_000);
    assert.deepEqual(await namespace.names("ConfigMap"), ["live"]);
    await service.process.kill();
    await namespace.delete("SweepPolicy", "ttl");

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
