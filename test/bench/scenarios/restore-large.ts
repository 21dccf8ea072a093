import type { Bench } from "../bench.ts";
import { timeRestore } from "../round-trip.ts";
import type { Row } from "../table.ts";

export const title = "the CLI's memory while it restores 100,000 ConfigMaps";
export const rounds = 1;

export async function run(bench: Bench): Promise<Row[]> {
  const route = await bench.route(0);
  const count = bench.size(100_000);
  const { cli } = await bench.compare({ cli: () => timeRestore(bench, route, "cli", count) });
  return [
    { name: "cli", value: count / cli?.seconds, unit: "objects/s", note: `${count} objects` },
    { name: "cli, peak", value: cli?.peakMb, unit: "MB", atMost: 400 },
  ];
}
