import pMap from "p-map";
import { expect } from "vitest";
import type { Json } from "../../testbed/api.ts";
import type { Cluster, Namespace } from "../../testbed/cluster.ts";
import { installCrds, readyOf, statusOf, sweepPolicy } from "../custom-resources.ts";
import { onBothRunners, test } from "../runners.ts";
import type { Service } from "../services.ts";
import { defineKind, untilCollectorKnows } from "./custom-kinds.ts";
import { expectFates } from "./fates.ts";
import { BUILT_IN_KINDS, CUSTOM_KIND, DERIVED_KINDS, generateForest, plant, type Tree } from "./forest.ts";
import { connectLibrary, followRuns } from "./interfaces.ts";
import { OLD } from "./objects.ts";
import { expectEveryOutcome, expectWholeTruth, foretell, lastRows, takeCensus, WENT } from "./whole-truth.ts";

export interface Sample {
  seed: number;
  trees: number;
  /** It costs a wait of up to 30 s for Kubernetes' collector. */
  withCustomKind?: boolean;
}

/** The selected objects have this label from the start, so explain can be asked while a watch sees nothing yet. */
const CHOSEN = { chosen: "true" };

/** Plants the forest with these labels, and asks explain about all of it. */
async function prepare(
  { seed, trees, withCustomKind }: Sample,
  { cluster, namespace, library, labels }: { cluster: Cluster; namespace: Namespace; library: Json; labels: Json },
) {
  await installCrds(cluster);
  const custom = withCustomKind ? await defineKind(cluster, CUSTOM_KIND) : undefined;
  if (custom) await untilCollectorKnows(namespace, custom);
  const generated = custom ? [...BUILT_IN_KINDS, CUSTOM_KIND] : BUILT_IN_KINDS;
  const forest = generateForest(seed, trees, generated);
  // One plain object of each kind: when they are gone, a watch has looked at every kind.
  const sentinels: Tree = generated.map((kind) => {
    const name = `last-${kind.toLowerCase()}`;
    return { kind, name, isSelected: true, isControlled: false, owners: [], mounts: [] };
  });
  await plant(namespace, [...forest, sentinels], { ...CHOSEN, ...labels }, custom);

  const clientKind = (kind: string) => (kind === CUSTOM_KIND ? custom.kind : kind);
  const kinds = [...generated, ...DERIVED_KINDS].map(clientKind);
  const before = await takeCensus(namespace, kinds);
  const scope = generated.map((kind) => (kind === CUSTOM_KIND ? custom.resource : kind));
  const spec = { rule: "select", selector: "app=old", kinds: scope };
  await namespace.create(
    sweepPolicy("forecast", { ...spec, selector: "chosen", action: "report", schedule: "0 0 29 2 *" }),
  );
  const foretold = await foretell(library, namespace, before, "forecast");
  await namespace.delete("SweepPolicy", "forecast");
  return { forest, sentinels, kinds, before, spec, foretold, clientKind };
}

/** Waits until the policy "watch" has taken the sentinels and is at rest, stops it, and returns all its reports. */
async function watchToTheEnd(namespace: Namespace, service: Service, sentinels: Tree): Promise<Json[]> {
  const reports = followRuns(service);
  const isAtRest = async () => (await reports()).every(({ finishedAt }) => finishedAt);
  const sentinelsLeft = async () => {
    const went = lastRows(await reports()).filter(({ outcome }) => WENT.includes(outcome));
    return sentinels.filter(({ name }) => !went.some((row) => row.name === name)).map(({ name }) => name);
  };
  await expect.poll(sentinelsLeft, { timeout: 60_000 }).toEqual([]);
  await expect.poll(isAtRest).toBe(true);
  await namespace.patch("SweepPolicy", "watch", { spec: { suspend: true } });
  await expect.poll(() => readyOf(namespace, "SweepPolicy", "watch")).toMatchObject({ reason: "Suspended" });
  await expect.poll(isAtRest).toBe(true);
  return reports();
}

/** Declares the tests that hold a report, and explain, to what really happens to a generated forest. */
export function testWholeTruth(sample: Sample): void {
  onBothRunners((test) => {
    test("exactly what a run reports as gone is gone, as explain foretold", async ({
      runner,
      cluster,
      namespace,
      home,
      kubeconfig,
    }) => {
      const library = await connectLibrary(home, kubeconfig);
      const planted = await prepare(sample, { cluster, namespace, library, labels: OLD });

      const kinds = planted.spec.kinds.join(",");
      const { code, stderr, report } = await runner.sweep(["select", "-l", "app=old", "--kinds", kinds, "--yes"]);

      expect(code, stderr).toBe(0);
      const gone = await expectWholeTruth(namespace, { ...planted, rows: report.objects });
      expect(planted.foretold).toEqual(gone);
      expectEveryOutcome(report.objects);
    });
  });

  test("exactly what a new watch reports as gone is gone, and explain foretold its first run", async ({
    cluster,
    namespace,
    home,
    kubeconfig,
    startService,
  }) => {
    const library = await connectLibrary(home, kubeconfig);
    const planted = await prepare(sample, { cluster, namespace, library, labels: OLD });

    await namespace.create(sweepPolicy("watch", { ...planted.spec, watch: true, action: "delete" }));
    const reports = await watchToTheEnd(namespace, await startService(["serve"]), planted.sentinels);

    await expectWholeTruth(namespace, { ...planted, rows: lastRows(reports) });
    // Later runs may take more: an object that has lost its controller, but has another owner, is no longer controlled.
    const first = reports[0].objects.filter(({ outcome }) => WENT.includes(outcome));
    expect(planted.foretold).toEqual(first.map(({ kind, name }) => `${kind}/${name}`).sort());
    expectEveryOutcome(reports[0].objects);
  });

  test("exactly what a watch reports as gone is gone when labels arrive one by one, and no more than was foretold", async ({
    cluster,
    namespace,
    home,
    kubeconfig,
    startService,
  }) => {
    const library = await connectLibrary(home, kubeconfig);
    const planted = await prepare(sample, { cluster, namespace, library, labels: {} });
    const { forest, sentinels, foretold, clientKind } = planted;
    await namespace.create(sweepPolicy("watch", { ...planted.spec, watch: true, action: "delete" }));
    const service = await startService(["serve"]);
    await expect.poll(() => statusOf(namespace, "SweepPolicy", "watch")).toHaveProperty("lastRun");

    // A dependent may go with its owner before it gets its label.
    const label = ({ kind, name }) =>
      namespace.patch(clientKind(kind), name, { metadata: { labels: OLD } }).catch((error) => {
        if (error.status !== 404) throw error;
      });
    const selected = forest.flat().filter(({ isSelected }) => isSelected);
    for (const nodes of [selected, sentinels]) await pMap(nodes, label, { concurrency: 4 });
    const rows = lastRows(await watchToTheEnd(namespace, service, sentinels));

    await expectWholeTruth(namespace, { ...planted, rows });
    expectEveryOutcome(rows);
    // Where an object has two owners, the order of the runs may decide which of them stays.
    const unshared = forest.filter((tree) => tree.every(({ owners }) => owners.length < 2)).flat();
    const spared = unshared.filter(({ kind, name }) => !foretold.includes(`${kind}/${name}`));
    expect(spared).not.toEqual([]);
    await expectFates(namespace, { live: spared.map(({ kind, name }) => `${clientKind(kind)}/${name}`) });
  });
}
