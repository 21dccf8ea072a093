import type { Run, Work } from "../model/run.ts";
import type { RunStore } from "../model/store.ts";
import { batches } from "../stages/batch.ts";
import { isUnlinked, type RestoreEntry, restoreEntries } from "./entry.ts";

/** The next batches of a restore: its waves in turn, and then the links to the owners that came after their dependents. */
export async function scheduleRestore(store: RunStore, { id, restores }: Run): Promise<Work[]> {
  return restores?.dryRun ? [] : nextBatches(await restoreEntries(store, id), false);
}

/** A dry run creates nothing, so it tries all at once. */
export function nextBatches(entries: RestoreEntry[], isDryRun: boolean): Work[] {
  const planned = entries.filter(({ outcome }) => outcome === "planned");
  const first = planned.reduce((lowest, { wave }) => Math.min(lowest, wave), Number.POSITIVE_INFINITY);
  const next =
    planned.length > 0 ? planned.filter(({ wave }) => isDryRun || wave === first) : entries.filter(isUnlinked);
  const byChunk = new Map<string, RestoreEntry[]>();
  for (const entry of next) if (!byChunk.get(entry.chunk)?.push(entry)) byChunk.set(entry.chunk, [entry]);
  return [...byChunk.values()].flatMap((group) => batches(group).map((uids): Work => ({ stage: "restore", uids })));
}
