import assert from "node:assert/strict";
import pMap from "p-map";
import { configMap, lease, pod } from "../../support/objects.ts";
import type { Bench } from "../bench.ts";
import { INTERFACES, openInterface } from "../interfaces.ts";
import { seedConfigMaps } from "../seed.ts";
import type { Row } from "../table.ts";

export const title = "plans of other shapes through every interface: many namespaces, few matches, pods and leases";
export const rounds = 1;

export async function run(bench: Bench): Promise<Row[]> {
  const { cluster } = bench;
  const [spaces, many, haystack] = [1000, 10_000, 50_000].map(bench.size);
  const times = (count: number) => Array.from({ length: count }, (_, index) => index);
  const previews = times(spaces).map((index) => `preview-${index}`);
  await pMap(
    previews,
    async (name) => {
      const namespace = await cluster.createNamespace({ name, annotations: { "kubesweep.dev/expires": "2020-01-01" } });
      await Promise.all(times(10).map((index) => namespace.create(configMap(`config-${index}`, { app: "preview" }))));
    },
    { concurrency: 4 },
  );
  const crowded = await cluster.createNamespace();
  await seedConfigMaps(crowded, { count: haystack, prefix: "live", labels: { app: "live" } });
  await seedConfigMaps(crowded, { count: 10, prefix: "old", labels: { app: "old" } });
  await crowded.createMany(
    times(many).map((index) => pod(`evicted-${index}`, {}, { status: { phase: "Failed", reason: "Evicted" } })),
  );
  const silent = { spec: { renewTime: "2020-01-01T00:00:00.000000Z" } };
  await cluster.in("kube-node-lease").createMany(times(many).map((index) => lease(`node-${index}`, {}, silent)));

  const inPreviews = { namespaces: ["preview-*"], selector: "app=preview" };
  const shapes = {
    [`select in ${spaces} namespaces by pattern`]: [10 * spaces, { rule: "select", ...inPreviews }],
    [`select in ${spaces} namespaces by name`]: [10 * spaces, { rule: "select", ...inPreviews, namespaces: previews }],
    [`unused in ${spaces} namespaces`]: [10 * spaces, { rule: "unused", ...inPreviews, olderThan: "0s" }],
    [`${spaces} expired Namespaces`]: [spaces, { rule: "expired", namespaces: ["preview-*"], kinds: ["ns"] }],
    [`10 of ${haystack} by label`]: [10, { rule: "select", namespaces: [crowded.name], selector: "app=old" }],
    [`10 of ${haystack} by where`]: [
      10,
      { rule: "select", namespaces: [crowded.name], kinds: ["cm"], where: "object.metadata.name.startsWith('old')" },
    ],
    [`${many} dead pods`]: [many, { rule: "pods" }],
    [`${many} orphaned leases`]: [many, { rule: "leases" }],
  };

  const route = await bench.route(0);
  const planAll = (name: string) => async () => {
    const way = await openInterface(bench, route, name);
    const figures = {};
    for (const [shape, [planned, spec]] of Object.entries(shapes)) {
      const { seconds, report } = await way.run({ ...spec, action: "report" });
      assert.equal(report.counts.planned, planned, shape);
      figures[shape] = seconds;
    }
    await way.close();
    return figures;
  };
  const results = await bench.compare(Object.fromEntries(INTERFACES.map((name) => [name, planAll(name)])));
  return Object.keys(shapes).flatMap((shape) =>
    INTERFACES.map((name) => ({ name: `${shape}, ${name}`, value: results[name]?.[shape], unit: "s" })),
  );
}
