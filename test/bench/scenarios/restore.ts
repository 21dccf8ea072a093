import type { Bench } from "../bench.ts";
import { bareRestore, floor } from "../floor.ts";
import { INTERFACES } from "../interfaces.ts";
import { timeRestore } from "../round-trip.ts";
import { seedRestorable } from "../seed.ts";
import type { Row } from "../table.ts";

export const title = "restoring deleted ConfigMaps through every interface";

export async function run(bench: Bench): Promise<Row[]> {
  const { cluster } = bench;
  const route = await bench.route(0);
  const count = bench.size(10_000);
  const results = await bench.compare({
    async floor() {
      const garbage = await seedRestorable(cluster, count);
      await floor(cluster, route, garbage);
      await garbage.checkCollected();
      const timing = await bareRestore(cluster, route, await garbage.namespace.path("ConfigMap"), garbage.saved);
      await garbage.checkRestored();
      return timing;
    },
    ...Object.fromEntries(INTERFACES.map((name) => [name, () => timeRestore(bench, route, name, count)])),
  });

  return Object.entries(results).flatMap(([name, { seconds, peakMb }]): Row[] => {
    const note = `${count} objects${peakMb ? `, peak ${Math.round(peakMb)} MB` : ""}`;
    const rate = { name, value: count / seconds, unit: "objects/s", note };
    const share = { name, value: (100 * results.floor?.seconds) / seconds, unit: "% of the floor", atLeast: 80 };
    return name === "floor" ? [rate] : [rate, share];
  });
}
