import assert from "node:assert/strict";
import type { Bench } from "../bench.ts";
import { bareList } from "../floor.ts";
import { INTERFACES, openInterface } from "../interfaces.ts";
import { seedConfigMaps } from "../seed.ts";
import type { Row } from "../table.ts";

export const title = "planning 10 labelled ConfigMaps among 50,000 in one namespace";

const FEW = 10;

export async function run(bench: Bench): Promise<Row[]> {
  const { cluster } = bench;
  const many = bench.size(50_000);
  const namespace = await cluster.createNamespace();
  await seedConfigMaps(namespace, { count: many, prefix: "live", labels: { app: "live" } });
  await seedConfigMaps(namespace, { count: FEW, prefix: "old", labels: { app: "old" } });
  const route = await bench.route(0);

  async function floor() {
    const { seconds, listed } = await bareList(cluster, route, await namespace.path("ConfigMap"));
    assert.equal(listed, many + FEW);
    return { seconds };
  }
  // A new service each time, so that no round is served from what an earlier one read.
  const plan = (name: string) => async () => {
    const way = await openInterface(bench, route, name);
    const spec = { rule: "select", namespaces: [namespace.name], selector: "app=old", action: "report" };
    const { seconds, peakMb, report } = await way.run(spec);
    await way.close();
    assert.deepEqual([report.counts.planned, report.counts.kept], [FEW, 0]);
    return { seconds, peakMb };
  };

  // The server's first list is slower, and would flatter every ratio.
  await floor();
  const results = await bench.compare({ floor, ...Object.fromEntries(INTERFACES.map((name) => [name, plan(name)])) });
  return [
    { name: "bare metadata list", value: results.floor?.seconds, unit: "s", note: `${many + FEW} objects` },
    ...INTERFACES.flatMap((name) => {
      const { seconds, peakMb } = results[name] ?? {};
      return [
        { name, value: seconds, unit: "s", note: peakMb ? `peak ${Math.round(peakMb)} MB` : undefined },
        { name, value: seconds / results.floor?.seconds, unit: "× the bare list", atMost: 2 },
      ];
    }),
  ];
}
