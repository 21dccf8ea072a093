import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import {
  clusterPolicy,
  conditionalTtl,
  installCrds,
  statusOf,
  target,
  withTtl,
} from "../../support/custom-resources.ts";
import { startFaultProxy } from "../../testbed/fault-proxy.ts";
import { until } from "../../testbed/poll.ts";
import type { Bench } from "../bench.ts";
import { peakMb } from "../measure.ts";
import type { Row } from "../table.ts";

export const title = "a watcher with nothing due";
export const rounds = 1;

const NAMESPACES = 100;
/** Long enough for the cached discovery to lapse twice. */
const IDLE_MS = 130_000;
const START_MS = 300_000;

/** Which kinds there are, and what this identity may do to them. */
const DISCOVERY = /^\/apis?$|\/selfsubjectrulesreviews$/;

export async function run(bench: Bench): Promise<Row[]> {
  const { cluster } = bench;
  const [objects, conditionalTtls, namespaces] = [100_000, 1000, NAMESPACES].map(bench.size);
  await installCrds(cluster);
  for (let made = 0; made < namespaces; made++) {
    const namespace = await cluster.createNamespace();
    const share = (total: number) => Array.from({ length: Math.ceil(total / namespaces) }, (_, n) => `object-${n}`);
    await namespace.createMany(share(objects).map((name) => withTtl(name, "30d")));
    await namespace.createMany(
      share(conditionalTtls).map((name) => conditionalTtl(name, { ttl: "30d", targets: [target("it", { name })] })),
    );
  }
  await cluster.create(clusterPolicy("ttl", { rule: "expired", kinds: ["cm"], watch: true, action: "delete" }));

  const redis = await bench.redis();
  const proxies = { watcher: await startFaultProxy(cluster), worker: await startFaultProxy(cluster) };
  try {
    const start = (name: keyof typeof proxies) =>
      bench.service({ name, url: proxies[name].url, kubeconfig: proxies[name].kubeconfig() }, [
        name,
        "--redis",
        redis.url,
      ]);
    const watcher = await start("watcher");
    await watcher.process.until(
      "its list",
      () => proxies.watcher.requests({ path: "/configmaps", watch: true })[0],
      START_MS,
    );
    await start("worker");
    await until("the first run", async () => (await statusOf(cluster, "ClusterSweepPolicy", "ttl"))?.lastRun, START_MS);
    await until(
      "every status",
      async () => (await cluster.list("ConditionalTTL")).every(({ status }) => status),
      START_MS,
    );
    const [timers] = await redis.client.keys("*parts*");
    assert.equal(await redis.client.zcard(timers), namespaces, "each namespace has its timer");

    const since = Date.now();
    await sleep(bench.size(IDLE_MS));
    const requests = (name: keyof typeof proxies) => proxies[name].requests(({ time }) => time > since);
    const others = requests("watcher").filter(({ path, query }) => !query.watch && !DISCOVERY.test(path));
    const note = `in ${Math.round((Date.now() - since) / 1000)} s`;
    return [
      {
        name: "watcher, peak memory",
        value: peakMb(watcher.process.pid),
        unit: "MB",
        atMost: 200,
        note: `${objects} objects, ${conditionalTtls} ConditionalTTLs`,
      },
      {
        name: "watcher, watches and discovery",
        value: requests("watcher").length - others.length,
        unit: "requests",
        note,
      },
      { name: "watcher, anything else", value: others.length, unit: "requests", atMost: 0, note },
      { name: "worker", value: requests("worker").length, unit: "requests", note },
    ];
  } finally {
    await Promise.all(Object.values(proxies).map((proxy) => proxy.stop()));
  }
}
