import assert from "node:assert/strict";
import { configMap } from "../../support/objects.ts";
import type { Bench } from "../bench.ts";
import { INTERFACES, openInterface } from "../interfaces.ts";
import type { Figures } from "../rounds.ts";
import type { Row } from "../table.ts";

export const title = "the rules for any kind through every interface, at 10, 10,000 and 100,000 ConfigMaps";
export const rounds = 1;

const SIZES = [10, 10_000, 100_000];

export async function run(bench: Bench): Promise<Row[]> {
  const route = await bench.route(0);
  const rows: Row[] = [];
  const deletes: Record<string, Figures>[] = [];

  async function measure(name: string, count: number): Promise<Figures> {
    const namespace = await bench.cluster.createNamespace();
    const expired = { metadata: { annotations: { "kubesweep.dev/expires": "2020-01-01" } } };
    const names = Array.from({ length: count }, (_, index) => `object-${index}`);
    await namespace.createMany([
      configMap("live"),
      ...names.map((object) => configMap(object, { app: "bench" }, expired)),
    ]);
    const scope = { namespaces: [namespace.name], selector: "app=bench" };
    const plans = {
      select: [count, { rule: "select" }],
      where: [count, { rule: "select", where: "object.data.key == 'value'" }],
      prune: [
        count >> 1,
        {
          rule: "prune",
          maxShare: 100,
          wanted: names.slice(count >> 1).map((object) => ({ kind: "ConfigMap", name: object })),
        },
      ],
      expired: [count, { rule: "expired" }],
      unused: [count, { rule: "unused", olderThan: "0s" }],
    };
    const figures: Figures = {};
    let way = await openInterface(bench, route, name);
    for (const [rule, [planned, spec]] of Object.entries(plans)) {
      const { seconds, report } = await way.run({ ...scope, ...spec, action: "report" });
      assert.equal(report.counts.planned, planned);
      figures[`plan ${rule}`] = seconds;
    }
    // A new service, so that its peak is the delete's.
    await way.close();
    way = await openInterface(bench, route, name);
    const { seconds, peakMb, report } = await way.run({ ...scope, rule: "select", action: "delete" });
    assert.deepEqual(await namespace.names("ConfigMap"), ["live"]);
    Object.assign(figures, { delete: seconds, peakMb });
    if (name !== "library") {
      figures.explain = (await way.command(["explain", "cm/object-0", "-n", namespace.name])).seconds;
      figures["restore one"] = (await way.command(["restore", report.id, "cm/object-0", "--yes"])).seconds;
      if (count <= SIZES[1]) figures["restore all"] = (await way.command(["restore", report.id, "--yes"])).seconds;
    }
    await way.close();
    return figures;
  }

  for (const count of SIZES.map(bench.size)) {
    const results = await bench.compare(
      Object.fromEntries(INTERFACES.map((name) => [name, () => measure(name, count)])),
    );
    deletes.push(results);
    for (const [name, { peakMb, ...times }] of Object.entries(results)) {
      for (const [work, value] of Object.entries(times))
        rows.push({ name: `${count}, ${name}, ${work}`, value, unit: "s" });
      rows.push({ name: `${count}, ${name}, delete, peak`, value: peakMb, unit: "MB", atMost: 400 });
    }
  }
  for (const name of INTERFACES) {
    const value = deletes[2][name]?.delete / deletes[1][name]?.delete;
    rows.push({ name: `${name}, ten times the objects`, value, unit: "× the time", atMost: 12 });
  }
  return rows;
}
