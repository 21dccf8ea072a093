import type { Cluster } from "@kubesweep/kube";
import type { Host } from "../host.ts";
import { StopError } from "../run/errors.ts";
import { type ObjectRef, refText, shellWord } from "../run/report.ts";
import type { PastDeletion } from "./answers.ts";
import { takeInventory } from "./inventory.ts";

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
  const [runs, stored] = await Promise.all([store.list(), backups.list()]);
  const backedUp = new Set(stored.map(({ runId }) => runId));
  const recorded = new Set(runs.map(({ id }) => id));
  const found = (
    object: ObjectRef & { message: string },
    runId: string,
    at: number,
    run: { policy: string; requestedBy: string },
  ): Found => {
    const undo = backedUp.has(runId) ? `kubesweep restore ${runId} ${shellWord(refText(object))}` : undefined;
    const { policy, requestedBy } = run;
    return {
      object,
      deletion: { runId, policy, requestedBy, at: new Date(at).toISOString(), message: object.message, undo },
    };
  };

  const inRecords = runs
    .filter((run) => run.cluster?.server === cluster.server && run.policy.action !== "report" && run.planned)
    .map((run) => ({
      at: run.finishedAt ?? run.requestedAt,
      async search(): Promise<Found | undefined> {
        // A run that was killed could not record its last deletes.
        const went =
          run.finishedAt === undefined && run.stage === "sweep" ? ["deleted", "gone", "planned"] : ["deleted", "gone"];
        const entry = (await store.entries(run.id)).find((entry) => went.includes(entry.outcome) && matches(entry));
        return entry && found(entry, run.id, this.at, { policy: run.policy.name, requestedBy: run.requestedBy });
      },
    }));
  const inBackups = stored
    .filter(({ runId }) => !recorded.has(runId))
    .map(({ runId, savedAt }) => ({
      at: savedAt,
      async search(): Promise<Found | undefined> {
        const inventory = await takeInventory(backups, runId).catch((error) => {
          if (!(error instanceof StopError)) throw error;
          notes.push(error.message);
        });
        if (inventory?.run.cluster?.server !== cluster.server) return undefined;
        const item = [...inventory.items.values()].find(matches);
        return item && found(item, runId, savedAt, inventory.run);
      },
    }));

  for (const source of [...inRecords, ...inBackups].sort((a, b) => b.at - a.at)) {
    const result = await source.search();
    if (result) return result;
  }
  return undefined;
}
