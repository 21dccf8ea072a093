import { readFile, writeFile } from "node:fs/promises";
import { expect } from "vitest";
import { backupFile, OLD } from "../e2e/undo/fixtures.ts";
import { test } from "../e2e/undo/places.ts";
import { configMap, secret } from "../support/objects.ts";
import type { Json } from "../testbed/api.ts";

const NAMES = ["a", "b"];

const DAMAGE = {
  cut: (bytes: Buffer, at: number) => bytes.subarray(0, at),
  "flipped byte": (bytes: Buffer, at: number) => bytes.map((byte, index) => (index === at ? byte ^ 0xff : byte)),
};

/** What a dry run tells its user. Any other answer is returned as it is, for the failure to show. */
async function verdictOf(restoring: Promise<Json>): Promise<string> {
  const result = await restoring.catch((error) => error);
  if (result instanceof Error) return /\bend\b.* is lost/.test(result.message) ? "end is lost" : result.message;
  const { objects, endIsLost, notes = [] } = result;
  if (endIsLost && notes.some((note) => note.includes("end of the backup is lost"))) return "end is lost";
  const offered = objects.filter(({ outcome }) => outcome === "planned");
  const missing = objects.filter(({ outcome, message }) => outcome === "failed" && /not in the backup/.test(message));
  const told = [...offered, ...missing].map(({ name }) => name).sort();
  if (endIsLost || `${told}` !== `${NAMES}`) return `told only of [${told}]`;
  return missing.length > 0 ? "names what is missing" : "whole";
}

test.for([
  { damage: "cut", record: "with", verdicts: ["names what is missing", "whole"] },
  { damage: "flipped byte", record: "with", verdicts: ["names what is missing", "whole"] },
  { damage: "cut", record: "without", verdicts: ["end is lost"] },
  { damage: "flipped byte", record: "without", verdicts: ["end is lost", "names what is missing", "whole"] },
])(
  "after any $damage, $record the run's record, a backup is whole or says what it has lost",
  async ({ damage, record, verdicts }, { namespace, kubeconfig, connect, sweep, home, place }) => {
    await namespace.createMany([configMap("a", OLD), secret("b", OLD)]);
    const id = await sweep(["--kinds", "cm,secret"]);
    if (record === "without") await place.forget(id);
    const bytes = await readFile(backupFile(home, id));
    const library = await connect({ kubeconfig });
    const verdict = () => verdictOf(library.restore(id, { dryRun: true }));
    expect(await verdict()).toBe("whole");

    const firstOffsets = new Map<string, number>();
    for (let at = 0; at < bytes.length; at++) {
      await writeFile(backupFile(home, id), DAMAGE[damage](bytes, at));
      const said = await verdict();
      if (!firstOffsets.has(said)) firstOffsets.set(said, at);
    }

    expect([...firstOffsets].filter(([said]) => !verdicts.includes(said))).toEqual([]);
    expect([...firstOffsets.keys()], "some of the damage must have cost something").toContain(verdicts[0]);
  },
);
