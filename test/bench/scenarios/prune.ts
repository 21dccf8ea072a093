import assert from "node:assert/strict";
import { program } from "../../testbed/programs.ts";
import type { Bench } from "../bench.ts";
import { scratchFile } from "../interfaces.ts";
import { seedConfigMaps, seedGarbage } from "../seed.ts";
import type { Row } from "../table.ts";

export const title = "pruning 4,000 of 10,000 ConfigMaps against a manifest of 6,000";
export const rounds = 1;

const labels = { app: "bench" };

const manifestOf = (names: string[]) =>
  names
    .map(
      (name) =>
        `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n  labels:\n    app: bench\ndata:\n  key: ${"x".repeat(100)}\n`,
    )
    .join("---\n");

export async function run(bench: Bench): Promise<Row[]> {
  const { cluster } = bench;
  const route = await bench.route(0);
  const kubectl = await program("kubectl");
  const [leftovers, kubectlLeftovers] = [bench.size(4000), bench.size(200)];
  const deployed = await cluster.createNamespace();
  const wanted = await seedConfigMaps(deployed, { count: bench.size(6000), prefix: "wanted", labels });
  const manifest = scratchFile("wanted.yaml", manifestOf(wanted));

  const results = await bench.compare({
    async select() {
      const garbage = await seedGarbage(cluster, leftovers);
      const { seconds } = await bench.kubesweep(route, [
        "select",
        "-n",
        garbage.namespace.name,
        "-l",
        "app=bench",
        "--yes",
      ]);
      await garbage.checkCollected();
      return { seconds };
    },
    async prune() {
      await seedConfigMaps(deployed, { count: leftovers, prefix: "leftover", labels });
      const { seconds, peakMb } = await bench.kubesweep(route, [
        "prune",
        "-f",
        manifest,
        "-n",
        deployed.name,
        "-l",
        "app=bench",
        "--yes",
      ]);
      assert.deepEqual(await deployed.names("ConfigMap"), wanted);
      return { seconds, peakMb };
    },
    // It prunes only what it applied, and applies the manifest again while it is at it.
    async kubectl() {
      const namespace = await cluster.createNamespace();
      const all = Array.from({ length: 2.5 * kubectlLeftovers }, (_, index) => `object-${index}`).sort();
      const apply = (names: string[], ...flags: string[]) =>
        bench.time(route, kubectl, [
          "apply",
          "-n",
          namespace.name,
          "-f",
          scratchFile("applied.yaml", manifestOf(names)),
          ...flags,
        ]);
      await apply(all);
      const { seconds } = await apply(all.slice(kubectlLeftovers), "--prune", "-l", "app=bench");
      assert.deepEqual(await namespace.names("ConfigMap"), all.slice(kubectlLeftovers));
      return { seconds };
    },
  });
  const { select, prune } = results;
  return [
    { name: "select", value: select?.seconds, unit: "s" },
    { name: "prune", value: prune?.seconds, unit: "s" },
    { name: "prune", value: prune?.seconds / select?.seconds, unit: "× select's time", atMost: 2 },
    { name: "prune, peak", value: prune?.peakMb, unit: "MB", atMost: 300 },
    { name: "prune", value: leftovers / prune?.seconds, unit: "objects/s" },
    {
      name: "kubectl apply --prune",
      value: kubectlLeftovers / results.kubectl?.seconds,
      unit: "objects/s",
      note: `${kubectlLeftovers} objects`,
    },
  ];
}
