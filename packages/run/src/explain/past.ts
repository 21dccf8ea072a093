import { BackupError } from "@kubesweep/backup";
import { type ObjectRef, refText } from "@kubesweep/graph";
import type { Cluster } from "@kubesweep/kube";
import { type Entry, hasGone, rootsOf } from "@kubesweep/plan";
import { shellWord } from "@kubesweep/policy";
import type { Host } from "../host.ts";
import type { PastDeletion } from "../model/answers.ts";
import type { Run } from "../model/run.ts";
import { type Inventory, takeInventory } from "../restore/inventory.ts";

interface Found {
  object: ObjectRef;
  deletion: PastDeletion;
}

/** The latest run that deleted an object: by the records of runs, and by backups that have outlived theirs. */
export async function findDeletion(
  { store, backups }: Host,
  cluster: Cluster,
  matches: (object: ObjectRef) => boolean,
  notes: string[],
): Promise<Found | undefined> {
  const orNote = (error: unknown): undefined => {
    if (!(error instanceof BackupError)) throw error;
    notes.push(error.message);
  };
  const [runs, stored = []] = await Promise.all([store.list(), backups.list().catch(orNote)]);
  const inventoryOf = (runId: string): Promise<Inventory | undefined> => takeInventory(backups, runId).catch(orNote);

  async function inRecord(run: Run, at: number): Promise<Found | undefined> {
    // A run that was killed could not record its last deletes.
    const wasKilled = run.finishedAt === undefined && run.stage === "sweep";
    const entries = await store.entries(run.id);
    const went = (entry: Entry): boolean => hasGone(entry) || (wasKilled && entry.outcome === "planned");
    const wentWithOthers = (entry: Entry): boolean =>
      entry.outcome === "cascaded" &&
      rootsOf(entry).every((uid) => entries.some((root) => root.uid === uid && went(root)));
    const entry = entries.find((entry) => matches(entry) && (went(entry) || wentWithOthers(entry)));
    if (!entry) return undefined;
    const isSaved = (await inventoryOf(run.id))?.items.has(entry.uid) === true;
    // One that was saved and then found gone may have gone with its owner. Any other was somebody else's doing.
    if (entry.outcome === "gone" && !isSaved) return undefined;
    return found(entry, { runId: run.id, policy: run.policy.name, requestedBy: run.requestedBy }, at, isSaved);
  }

  async function inBackup(runId: string, at: number): Promise<Found | undefined> {
    const inventory = await inventoryOf(runId);
    if (inventory?.run?.cluster?.server !== cluster.server) return undefined;
    const went = inventory.went && new Set(inventory.went.map(([, , , , uid]) => uid));
    const item = [...inventory.items.values()].find((saved) => matches(saved) && (went?.has(saved.uid) ?? true));
    const { policy, requestedBy } = inventory.run;
    return item && found(item, { runId, policy, requestedBy }, at, true);
  }

  const recorded = new Set(runs.map(({ id }) => id));
  const sources = [
    ...runs
      .filter(
        (run) =>
          run.cluster?.server === cluster.server && !run.restores && run.policy.action !== "report" && run.planned,
      )
      .map((run) => ({ at: run.finishedAt ?? run.requestedAt, search: (at: number) => inRecord(run, at) })),
    ...stored
      .filter(({ runId }) => !recorded.has(runId))
      .map(({ runId, savedAt }) => ({ at: savedAt, search: (at: number) => inBackup(runId, at) })),
  ];
  for (const { at, search } of sources.sort((a, b) => b.at - a.at)) {
    const result = await search(at);
    if (result) return result;
  }
  return undefined;
}

function found(
  object: ObjectRef & { message: string },
  run: Pick<PastDeletion, "runId" | "policy" | "requestedBy">,
  at: number,
  isSaved: boolean,
): Found {
  const undo = isSaved ? `kubesweep restore ${run.runId} ${shellWord(refText(object))}` : undefined;
  return { object, deletion: { ...run, at: new Date(at).toISOString(), message: object.message, undo } };
}
