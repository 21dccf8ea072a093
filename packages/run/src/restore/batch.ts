import type { Reader } from "@kubesweep/graph";
import { ApiError } from "@kubesweep/kube";
import type { Host } from "../host.ts";
import type { Run, Task } from "../model/run.ts";
import { settleEach } from "../stages/batch.ts";
import type { ChunkCache } from "./chunks.ts";
import { isUnlinked, type RestoreEntry, restoreEntries } from "./entry.ts";
import { ownerRelinker, type Relink } from "./owners.ts";
import { finish, liveTwin, recreate, type Saved } from "./recreate.ts";
import { restoreRefusal } from "./refusal.ts";

export interface RestoreContext extends Reader {
  host: Host;
  run: Run;
  task: Task;
  signal: AbortSignal;
  chunks: ChunkCache;
}

/** A Namespace with pods or volumes in it takes this long to go, at the worst that is still ordinary. */
const PATIENCE_MS = 5 * 60_000;
const UNLINKED = "it has no owner yet";

/** Creates a batch of objects again, or links them to their owners. Whatever stops it, what came back is recorded. */
export async function restoreBatch(context: RestoreContext, uids: string[]): Promise<void> {
  const { host, run, task, own, cluster, signal, chunks } = context;
  const entries = (await restoreEntries(host.store, run.id, uids)).filter(
    (entry) => entry.outcome === "planned" || isUnlinked(entry),
  );
  if (!entries[0] || !run.restores) return;
  const { resource, objects } = await chunks.get(run.restores.id, entries[0].chunk);
  const common = {
    own,
    cluster,
    signal,
    resource,
    isDryRun: run.restores.dryRun === true,
    waitsUntil: run.requestedAt + PATIENCE_MS,
  };
  const relink = ownerRelinker(cluster);

  async function settle(entry: RestoreEntry): Promise<RestoreEntry> {
    const saved = { ...common, entry, object: objects.get(entry.uid) } as Saved;
    try {
      if (isUnlinked(entry)) return await link(saved, relink);
      const { outcome, message } = await recreate(
        saved,
        entry.awaitsOwners ? [] : await relink(saved.object, entry.savedOwners),
      );
      const result = { ...entry, outcome, message };
      return isUnlinked(result) ? { ...result, message: [message, UNLINKED].filter(Boolean).join("; ") } : result;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      return { ...entry, outcome: "failed", message: restoreRefusal(cluster, resource, error) };
    }
  }

  const settled: RestoreEntry[] = [];
  try {
    await settleEach(context, entries, settle, (result) => settled.push(result));
  } finally {
    await host.store.putEntries(task, settled);
  }
}

async function link(saved: Saved, relink: Relink): Promise<RestoreEntry> {
  const { entry, object } = saved;
  const [live, owners] = await Promise.all([liveTwin(saved), relink(object, entry.savedOwners)]);
  const notes = entry.message.split("; ").filter((note) => note !== UNLINKED);
  if (owners.length === 0) notes.push("its owner did not come back, so it has none until you restore it again");
  else notes.push(...(live ? await finish(saved, live, owners) : ["it could not be read again, so it has no owner"]));
  return { ...entry, awaitsOwners: false, message: notes.join("; ") };
}
