import assert from "node:assert/strict";
import { program } from "../../testbed/programs.ts";
import type { Bench } from "../bench.ts";
import { againstKubectl } from "../rival.ts";
import { seedGarbage } from "../seed.ts";
import type { Row } from "../table.ts";

export const title = "planning over, then deleting, 10,000 ConfigMaps of 20 KB";

export async function run(bench: Bench): Promise<Row[]> {
  const count = bench.size(10_000);
  const garbage = await seedGarbage(bench.cluster, count, 20_000);
  const route = await bench.route(0);
  const kubectl = await program("kubectl");
  const scope = ["-n", garbage.namespace.name, "-l", garbage.selector, "-o", "name"];
  const checked = ({ stdout, seconds, peakMb }) => {
    assert.equal(stdout.trim().split("\n").length, count);
    return { seconds, peakMb };
  };
  const plans = await bench.compare({
    kubectl: () => bench.time(route, kubectl, ["delete", "configmaps", ...scope, "--dry-run=client"]).then(checked),
    cli: () => bench.kubesweep(route, ["select", ...scope, "--dry-run"]).then(checked),
  });
  const deletion = checked(await bench.kubesweep(route, ["select", ...scope, "--yes"]));
  await garbage.checkCollected();
  return [
    ...againstKubectl("plan, ", plans, 5),
    { name: "plan, cli", value: plans.cli?.peakMb / plans.kubectl?.peakMb, unit: "× kubectl's memory", atMost: 0.2 },
    { name: "delete with backups", value: deletion.seconds, unit: "s", note: "one run" },
    { name: "delete with backups, peak", value: deletion.peakMb, unit: "MB", atMost: 300 },
  ];
}
