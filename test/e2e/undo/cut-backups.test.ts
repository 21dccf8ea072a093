import { readFile, writeFile } from "node:fs/promises";
import { expect } from "vitest";
import { naming } from "../../support/decision/fates.ts";
import { configMap, secret } from "../../support/objects.ts";
import { backupFile, json, OLD } from "./fixtures.ts";
import { test as base } from "./places.ts";

interface Cuttable {
  id: string;
  /** Where the first chunk ends. */
  firstEnd: number;
  /** A negative length counts from the end. */
  cutTo(length: number): Promise<void>;
}

const test = base.extend<{ backup: Cuttable }>({
  backup: async ({ namespace, place, home }, use) => {
    await namespace.createMany([configMap("a", OLD), secret("b", OLD)]);
    const { id } = await place.collect("old");
    const bytes = await readFile(backupFile(home, id));
    const cutTo = (length: number) => writeFile(backupFile(home, id), bytes.subarray(0, length));
    await use({ id, firstEnd: 4 + bytes.readUInt32BE(), cutTo });
  },
});

test("a backup that lost its last byte restores whole, by the run's record", async ({ backup, namespace, place }) => {
  await backup.cutTo(-1);

  const { stdout } = await place.cli(["restore", backup.id, "--yes", "-o", "json"]);

  expect(JSON.parse(stdout).counts).toMatchObject({ restored: 2, failed: 0 });
  expect([await namespace.names("ConfigMap", "app=old"), await namespace.names("Secret")]).toEqual([["a"], ["b"]]);
});

test("a deleted object that the backup lacks is named, with exit 1", async ({ backup, place }) => {
  await backup.cutTo(backup.firstEnd);

  const { counts, objects } = await json(place.cli, ["restore", backup.id, "--yes"], { code: 1 });

  expect(counts).toMatchObject({ restored: 1, failed: 1 });
  expect(objects).toContainEqual(expect.objectContaining({ outcome: "failed", message: naming("not in the backup") }));
});

test("with neither its end nor a record, a backup gives what it has and says so, with exit 1", async ({
  backup,
  place,
}) => {
  await place.forget(backup.id);
  await backup.cutTo(-1);

  const result = await json(place.cli, ["restore", backup.id, "--yes"], { code: 1 });

  expect(result).toMatchObject({ endIsLost: true, counts: { restored: 2 } });
  expect(result.notes).toContainEqual(naming("end of the backup is lost"));

  await backup.cutTo(backup.firstEnd - 1);
  const unreadable = await place.cli(["restore", backup.id, "--yes"]);
  expect(unreadable).toMatchObject({ code: 1, stderr: expect.stringMatching(/\bend\b.* is lost/) });
});
