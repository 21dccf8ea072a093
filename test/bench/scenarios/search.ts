import assert from "node:assert/strict";
import { builder } from "../../support/objects.ts";
import { program } from "../../testbed/programs.ts";
import type { Bench } from "../bench.ts";
import { againstKubectl } from "../rival.ts";
import { seedCrds } from "../seed.ts";
import type { Row } from "../table.ts";

export const title = "searching a namespace's 230 kinds for five objects";

const MATCHES = 5;
const UNSEARCHED = /^(events|leases)\b/;

export async function run(bench: Bench): Promise<Row[]> {
  const { cluster } = bench;
  const namespace = await cluster.createNamespace();
  const definitions = await seedCrds(cluster, Math.max(MATCHES, bench.size(200)));
  for (const { spec } of definitions.slice(0, MATCHES)) {
    await namespace.create(builder(`${spec.group}/v1`, spec.names.kind)("old", { app: "bench" }));
  }

  const kubectl = await program("kubectl");
  const scope = ["-n", namespace.name, "-l", "app=bench", "-o", "name"];
  const rows: Row[] = [];
  for (const [roundTripMs, target] of [
    [0, 3],
    [10, 6],
  ]) {
    const route = await bench.route(roundTripMs);
    // kubectl is given the kinds, and its cache of discovery is warm.
    const served = await bench.time(route, kubectl, [
      "api-resources",
      "--namespaced",
      "--verbs=list,delete",
      "-o",
      "name",
    ]);
    const kinds = served.stdout
      .trim()
      .split("\n")
      .filter((kind) => !UNSEARCHED.test(kind));
    const checked = ({ stdout, seconds, peakMb }) => {
      assert.equal(stdout.trim().split("\n").length, MATCHES);
      return { seconds, peakMb };
    };
    const results = await bench.compare({
      kubectl: () => bench.time(route, kubectl, ["get", kinds.join(), ...scope]).then(checked),
      cli: () => bench.kubesweep(route, ["select", ...scope, "--dry-run"]).then(checked),
    });
    rows.push(...againstKubectl(`${route.name}, ${kinds.length} kinds, `, results, target));
  }
  return rows;
}
