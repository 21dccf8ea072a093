import assert from "node:assert/strict";
import type { Json } from "../../testbed/api.ts";
import { until } from "../../testbed/poll.ts";
import type { Bench, Route } from "../bench.ts";
import { type Garbage, seedGarbage } from "../seed.ts";
import type { Row } from "../table.ts";

export const title = "several workers on one Redis";
export const rounds = 1;

const ROUND_TRIP_MS = 100;
/** So that one worker and four take about as long. */
const OBJECTS_PER_WORKER = 4000;
const SHARED_QPS = 200;
const LARGE_RUN = 50_000;
const SMALL_RUN = 10;
const PATIENCE_MS = 600_000;

interface Fleet {
  /** Resolves with the run's id. */
  submit(garbage: Garbage): Promise<string>;
  /** Resolves with the time at which the run, all saved, begins to delete. */
  sweeping(id: string): Promise<number>;
  /** Resolves with the report of a run that has deleted all its plan. */
  done(id: string): Promise<Json>;
}

export async function run(bench: Bench): Promise<Row[]> {
  const [near, far] = await Promise.all([bench.route(0), bench.route(ROUND_TRIP_MS)]);
  const results = await bench.compare({
    one: () => rates(bench, far, 1, 0, bench.size(OBJECTS_PER_WORKER)),
    four: () => rates(bench, far, 4, 0, bench.size(4 * OBJECTS_PER_WORKER)),
    budget: () => rates(bench, far, 4, SHARED_QPS, bench.size(15 * SHARED_QPS)),
    fairness: () => behindLargeRun(bench, near),
  });
  const { one, four, budget, fairness } = results;
  const behind = `${SMALL_RUN} objects behind ${bench.size(LARGE_RUN)}`;
  return [
    { name: `${far.name}, one worker`, value: one?.sweep, unit: "deletes/s", note: "while sweeping, --qps 0" },
    { name: `${far.name}, four workers`, value: four?.sweep, unit: "deletes/s", note: "while sweeping, --qps 0" },
    { name: `${far.name}, four workers`, value: four?.sweep / one?.sweep, unit: "× one worker", atLeast: 3 },
    {
      name: `${far.name}, four workers`,
      value: four?.whole / one?.whole,
      unit: "× one worker",
      note: "whole runs, with marking and backup",
    },
    {
      name: `four workers, --qps ${SHARED_QPS}`,
      value: (100 * budget?.sweep) / SHARED_QPS,
      unit: "% of --qps",
      atLeast: 90,
      atMost: 110,
    },
    { name: `${behind}, planning`, value: fairness?.whilePlanning, unit: "s", atMost: 5, note: "one worker, defaults" },
    { name: `${behind}, sweeping`, value: fairness?.whileSweeping, unit: "s", atMost: 5, note: "one worker, defaults" },
  ];
}

async function rates(bench: Bench, route: Route, workers: number, qps: number, count: number) {
  const garbage = await seedGarbage(bench.cluster, count);
  return withFleet(bench, route, workers, ["--qps", `${qps}`], async (fleet) => {
    const id = await fleet.submit(garbage);
    const sweptFrom = await fleet.sweeping(id);
    const { startedAt, finishedAt } = await fleet.done(id);
    await garbage.checkCollected();
    const perSecond = (from: number) => (1000 * count) / (Date.parse(finishedAt) - from);
    return { sweep: perSecond(sweptFrom), whole: perSecond(Date.parse(startedAt)) };
  });
}

/** The large run is left unfinished: at the default --qps it would take 100 s, and show nothing more. */
async function behindLargeRun(bench: Bench, route: Route) {
  const large = await seedGarbage(bench.cluster, bench.size(LARGE_RUN));
  const small = await Promise.all([1, 2].map(() => seedGarbage(bench.cluster, SMALL_RUN)));
  return withFleet(bench, route, 1, [], async (fleet) => {
    const secondsFor = async (garbage: Garbage) => {
      const began = performance.now();
      await fleet.done(await fleet.submit(garbage));
      const seconds = (performance.now() - began) / 1000;
      await garbage.checkCollected();
      return seconds;
    };
    const id = await fleet.submit(large);
    const whilePlanning = await secondsFor(small[0]);
    await fleet.sweeping(id);
    const whileSweeping = await secondsFor(small[1]);
    assert.notDeepEqual(await large.namespace.names("ConfigMap", large.selector), [], "the large run ended first");
    return { whilePlanning, whileSweeping };
  });
}

async function withFleet<T>(
  bench: Bench,
  route: Route,
  workers: number,
  flags: string[],
  use: (fleet: Fleet) => Promise<T>,
) {
  const redis = await bench.redis();
  const start = (name: string, ...rest: string[]) => bench.service(route, [name, "--redis", redis.url, ...rest]);
  const services = await Promise.all([
    start("api"),
    ...Array.from({ length: workers }, () => start("worker", ...flags)),
  ]);
  const call = async (path: string, body?: Json): Promise<Json> => {
    const response = await fetch(`${services[0].url}/api/v1${path}`, {
      method: body ? "POST" : "GET",
      headers: { authorization: `Bearer ${bench.token}` },
      body: JSON.stringify(body),
    });
    assert.ok(response.ok, `${path} answered ${response.status}`);
    return response.json();
  };
  const result = await use({
    async submit({ namespace, selector }) {
      const spec = { rule: "select", namespaces: [namespace.name], selector, action: "delete" };
      const policy = {
        apiVersion: "kubesweep.dev/v1alpha1",
        kind: "ClusterSweepPolicy",
        metadata: { name: namespace.name },
        spec,
      };
      return (await call("/runs", policy)).id;
    },
    async sweeping(id) {
      // A report says "sweeping" from the backup on, and counts a batch only when it ends.
      const hasBegun = async () => {
        const { stage, finishedAt } = JSON.parse(await redis.client.hget(`{kubesweep}:run:${id}`, "json"));
        assert.ok(!finishedAt, "the run ended before it was seen to sweep: raise --scale");
        return stage === "sweep";
      };
      await until("the run to sweep", hasBegun, PATIENCE_MS);
      return Date.now();
    },
    async done(id) {
      const ended = () => call(`/runs/${id}?limit=0&wait=30s`).then((report) => report.finishedAt && report);
      const report = await until("the run to end", ended, PATIENCE_MS);
      assert.equal(report.state, "done");
      assert.equal(report.counts.deleted, report.counts.planned);
      return report;
    },
  });
  await Promise.all(services.map(({ process }) => process.kill()));
  await redis.kill();
  return result;
}
