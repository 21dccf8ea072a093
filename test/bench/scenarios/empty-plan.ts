import assert from "node:assert/strict";
import { withTtl } from "../../support/custom-resources.ts";
import { deployment, pod } from "../../support/objects.ts";
import { countSearchedKinds } from "../../support/searched-kinds.ts";
import type { RecordedRequest } from "../../testbed/exchange.ts";
import { startFaultProxy } from "../../testbed/fault-proxy.ts";
import type { Bench } from "../bench.ts";
import { seedCrds } from "../seed.ts";
import type { Row } from "../table.ts";

export const title = "the requests of a run that finds nothing, with nothing cached";
export const rounds = 1;

/** All that a run needs before it lists anything. */
const PREPARATION = {
  // Of /api and of /apis.
  discovery: 2,
  // Of its rules in the namespace, and across the cluster.
  reviews: 2,
  // To say so if the namespace does not exist.
  "namespace reads": 1,
};

function purposeOf({ method, path }: RecordedRequest): string {
  if (path === "/api" || path === "/apis") return "discovery";
  if (path.includes("/selfsubject")) return "reviews";
  if (/^\/api\/v1\/namespaces\/[^/]+$/.test(path)) return "namespace reads";
  return method === "GET" && /\/namespaces\/[^/]+\/[^/]+$/.test(path) ? "lists" : "others";
}

export async function run(bench: Bench): Promise<Row[]> {
  const { cluster } = bench;
  await seedCrds(cluster, bench.size(200));
  const namespace = await cluster.createNamespace();
  await namespace.createMany([
    withTtl("live", "1h"),
    deployment("web"),
    pod("web", {}, { status: { phase: "Running" } }),
  ]);
  const kinds = await countSearchedKinds(cluster);
  const rules = {
    select: { flags: ["-l", "app=absent"], lists: kinds },
    expired: { flags: [], lists: kinds },
    // The running pods' metadata, and the others whole.
    pods: { flags: [], lists: 2 },
  };

  const direct = await bench.route(0);
  async function count(args: string[], isQueued: boolean) {
    const proxy = await startFaultProxy(cluster);
    const recorded = { name: "recorded", url: proxy.url, kubeconfig: proxy.kubeconfig() };
    // Only the worker goes through the proxy, and no watcher runs, so every request there is the run's.
    const redis = isQueued && (await bench.redis());
    const api = redis && (await bench.service(direct, ["api", "--redis", redis.url]));
    const worker = redis && (await bench.service(recorded, ["worker", "--redis", redis.url]));
    try {
      const all = [...args, "-n", namespace.name, "--yes", "-o", "json", ...(api ? ["--remote", api.url] : [])];
      const { state, objects, gaps } = JSON.parse((await bench.kubesweep(recorded, all)).stdout);
      assert.deepEqual({ state, objects, gaps }, { state: "done", objects: [], gaps: [] });
      const counts = { discovery: 0, reviews: 0, "namespace reads": 0, lists: 0, others: 0 };
      for (const request of proxy.requests()) counts[purposeOf(request)]++;
      return counts;
    } finally {
      for (const service of redis ? [api, worker] : []) await service.process.kill();
      await proxy.stop();
    }
  }

  const rows: Row[] = [];
  for (const [rule, { flags, lists }] of Object.entries(rules)) {
    const results = await bench.compare({
      cli: () => count([rule, ...flags], false),
      queue: () => count([rule, ...flags], true),
    });
    for (const [name, counts] of Object.entries(results)) {
      assert.ok(counts.lists >= lists, `${rule} left a kind unsearched`);
      const made = Object.entries(counts).filter(([, requests]) => requests > 0);
      rows.push({
        name: `${rule}, ${name}`,
        value: sum(counts),
        unit: "requests",
        atMost: sum({ ...PREPARATION, lists }),
        note: made.map(([purpose, requests]) => `${purpose} ${requests}`).join(", "),
      });
    }
  }
  return rows;
}

const sum = (counts: Record<string, number>) => Object.values(counts).reduce((total, count) => total + count);
