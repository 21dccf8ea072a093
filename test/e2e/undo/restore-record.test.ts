import { expect } from "vitest";
import { configMap } from "../../support/objects.ts";
import { json, OLD } from "./fixtures.ts";
import { inBothPlaces } from "./places.ts";

inBothPlaces((test) => {
  test("a restore is on record with who asked and what it undid, and its dry run is not", async ({
    namespace,
    place: { library, cli, collect },
  }) => {
    await namespace.createMany(["a", "b", "taken"].map((name) => configMap(name, OLD)));
    const { id, requestedBy } = await collect("old");
    await namespace.create(configMap("taken"));
    await library.restore(id, { dryRun: true });
    expect(await library.list()).toMatchObject([{ id }]);

    const result = await json(cli, ["restore", id, "--yes"]);

    expect(result).toMatchObject({ id, runId: expect.any(String), damaged: 0, notes: expect.any(Array) });
    const counts = { restored: 2, exists: 1, skipped: 0, failed: 0 };
    const record = { id: result.runId, policy: "restore", state: "done", restores: { id }, requestedBy, counts };
    expect(await library.get(result.runId)).toMatchObject(record);
    expect(await json(cli, ["runs"])).toMatchObject([record, { id }]);
  });
});
