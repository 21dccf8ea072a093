import { isBackedUp } from "@kubesweep/plan";
import { plural } from "@kubesweep/policy";
import type { Host } from "../host.ts";
import type { Run } from "../model/run.ts";
import { Archive } from "./archive.ts";
import { headOf, holderOf, wentIn } from "./went.ts";

/** Ends a run's backup with what went, or drops it if nothing did, and shelves its record. It is safe to repeat. */
export async function closeRun({ store, backups }: Host, run: Run): Promise<string[]> {
  const { id, hasBackup, record } = run;
  if (!hasBackup && isBackedUp(run.policy) && !run.restores) await backups.discard(id);
  const isShelved = backups.keepsRecords && (hasBackup || record?.hasChanges);
  if (!hasBackup && !isShelved) return [];

  const entries = await store.entries(id);
  // Only in Redis does a record take of the backups' room.
  const recordBytes = store.mayBeAway && !backups.keepsRecords ? (record?.bytes ?? 0) : 0;
  const closing = hasBackup
    ? backups.close(id, holderOf(run), { run: headOf(run), went: wentIn(run, entries) }, recordBytes)
    : 0;
  const shelving =
    isShelved &&
    store
      .counts(id)
      .then((counts) => new Archive(backups).put({ run: { ...run, isUnclosed: undefined }, counts }, entries));
  await Promise.all([closing, shelving]);
  if (!hasBackup) return [];
  return backups.makeRoomFor(id, holderOf(run)).then(
    (evicted) =>
      evicted > 0 ? [`To make room, ${plural(evicted, "backup")} of over a day's age gave way to this run's.`] : [],
    (error: Error) => [`Old backups could not be removed: ${error.message}`],
  );
}
