import { expect } from "vitest";
import { OLD } from "../e2e/undo/fixtures.ts";
import { gateAfter } from "../e2e/undo/gate.ts";
import { inBothPlaces, policyNamed } from "../e2e/undo/places.ts";
import { configMap } from "../support/objects.ts";

/** More than a runner has in hand, so that a cancel always leaves some. */
const NAMES = Array.from({ length: 500 }, (_, index) => `garbage-${index}`).sort();

inBothPlaces((test) => {
  test("a cancelled run gives back only what it deleted, with or without its record", async ({
    namespace,
    place: { library, collect, forget },
    proxy,
  }) => {
    await namespace.createMany(NAMES.map((name) => configMap(name, OLD)));
    const gate = gateAfter(proxy, { method: "DELETE" }, 41);
    const { id } = await library.submit(policyNamed("old", namespace.name));
    await expect.poll(() => gate.held).toBeGreaterThan(0);
    await library.cancel(id);
    gate.open();
    await expect.poll(async () => (await library.get(id, { limit: 0 })).state).toBe("cancelled");
    const left = await namespace.names("ConfigMap", "app=old");
    const deleted = NAMES.filter((name) => !left.includes(name));
    expect(left).not.toEqual([]);
    expect((await collect("old")).counts.deleted).toBe(left.length);
    const offered = async () => (await library.restore(id, { dryRun: true })).objects.map(({ name }) => name).sort();

    expect(await offered()).toEqual(deleted);
    await forget(id);
    const { counts, endIsLost } = await library.restore(id);

    expect([counts.restored, Boolean(endIsLost)]).toEqual([deleted.length, false]);
    expect(await namespace.names("ConfigMap", "app=old")).toEqual(deleted);
  });
});
