import { expect, onTestFinished, vi } from "vitest";
import { OLD, outcomesOf } from "../e2e/undo/fixtures.ts";
import { clockAhead, inBothPlaces, type Place, policyNamed, testOnQueues } from "../e2e/undo/places.ts";
import { installCrds } from "../support/custom-resources.ts";
import { configMap } from "../support/objects.ts";
import type { Namespace } from "../testbed/cluster.ts";
import type { FaultProxy } from "../testbed/fault-proxy.ts";

/** More than the runs that deleted nothing are allowed. */
const FOLLOWERS = 22;
/** A run that has just ended stays on record in any case, for its client to collect. */
const LATER_MS = 60_000;

/** The run deletes one object, and saves another that it then spares and someone else deletes. */
async function realRun(namespace: Namespace, proxy: FaultProxy, place: Place): Promise<string> {
  await namespace.createMany([configMap("deleted", OLD), configMap("spared", OLD)]);
  const relabel = () => namespace.patch("ConfigMap", "spared", { metadata: { labels: { app: "new" } } });
  proxy.intercept({ method: "DELETE", path: "/spared" }, relabel, { times: 1 });
  const { id, counts } = await place.collect("old");
  expect(counts.deleted).toBe(1);
  await namespace.delete("ConfigMap", "spared");
  await place.service?.process.kill("SIGTERM");
  return id;
}

async function expectOnRecord(namespace: Namespace, { library }: Place, id: string): Promise<void> {
  const deleterOf = async (name: string) =>
    (await library.explain({ kind: "cm", name, namespace: namespace.name })).deletion?.runId;
  expect((await library.list({ limit: 100 })).map((run) => run.id)).toContain(id);
  expect(await library.get(id)).toMatchObject({ state: "done", backedUp: true, counts: { deleted: 1 } });
  expect([await deleterOf("deleted"), await deleterOf("spared")]).toEqual([id, undefined]);
  expect(outcomesOf(await library.restore(id))).toEqual({ "ConfigMap/deleted": "restored" });
}

inBothPlaces((test) => {
  test.for([
    { followers: "previews", action: "report" },
    { followers: "runs that delete", action: "delete" },
  ])(
    "a run that deleted stays listed, true and restorable after many $followers of its policy",
    async ({ action }, { namespace, proxy, openPlace }) => {
      const id = await realRun(namespace, proxy, await openPlace());
      const later = await openPlace({ env: clockAhead(LATER_MS) });
      vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + LATER_MS, shouldAdvanceTime: true });
      onTestFinished(() => void vi.useRealTimers());

      for (let index = 0; index < FOLLOWERS; index++) {
        await namespace.create(configMap(`other-${index}`, OLD));
        expect(await later.collect("old", { action, kinds: ["ConfigMap"] })).toMatchObject({ state: "done" });
      }

      await expectOnRecord(namespace, later, id);
    },
  );

  test("an idempotency key that is used again once its record has gone makes a second backup", async ({
    namespace,
    openPlace,
  }) => {
    const holding = (name: string, key: string) => configMap(name, OLD, { data: { key } });
    const options = { idempotencyKey: "deploy-7" };
    const earlier = await openPlace();
    await namespace.createMany([holding("both", "stale"), holding("only-first", "stale")]);
    const first = await earlier.collect("old", {}, options);
    await earlier.forget(first.id);
    // A process remembers its own runs.
    const { library, collect } = earlier.service ? earlier : await openPlace();
    await namespace.create(holding("both", "fresh"));

    const second = await collect("old", {}, options);

    expect(outcomesOf(second)).toEqual({ "ConfigMap/both": "deleted" });
    expect(second.id).not.toBe(first.id);
    expect((await collect("old", {}, options)).id, "the key now stands for the second run").toBe(second.id);
    expect((await library.restore(second.id)).objects).toMatchObject([{ name: "both", outcome: "restored" }]);
    expect(outcomesOf(await library.restore(first.id))).toEqual({
      "ConfigMap/both": "exists",
      "ConfigMap/only-first": "restored",
    });
    expect((await namespace.get("ConfigMap", "both")).data).toEqual({ key: "fresh" });
  });
});

testOnQueues(
  "a run that deleted stays listed, true and restorable after many ticks of its policy during a pause",
  async ({ cluster, namespace, proxy, openPlace }) => {
    await installCrds(cluster);
    const id = await realRun(namespace, proxy, await openPlace());
    const later = await openPlace({ env: clockAhead(LATER_MS) });
    await later.service.api("POST", "/pause");
    await namespace.create(configMap("waiting", OLD));
    const newest = async () => (await later.library.list({ policy: "old", limit: 1 }))[0];

    for (let tick = 1; tick <= FOLLOWERS; tick++) {
      const previous = (await newest()).id;
      // An edit brings the next tick forward.
      await cluster.apply(policyNamed("old", namespace.name, { kinds: ["ConfigMap"], every: `${tick}h` }));
      await expect
        .poll(newest, { interval: 10 })
        .toMatchObject({ id: expect.not.stringContaining(previous), stop: { reason: "paused" } });
    }
    await cluster.delete("ClusterSweepPolicy", "old");
    await expect.poll(newest).toMatchObject({ state: "cancelled" });
    await later.service.api("POST", "/resume");

    await expectOnRecord(namespace, later, id);
  },
);
