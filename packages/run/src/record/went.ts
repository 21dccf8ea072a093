import type { ChunkHead, Went } from "@kubesweep/backup";
import type { Entry } from "@kubesweep/plan";
import type { Run, Task } from "../model/run.ts";
import type { RunStore } from "../model/store.ts";

export function headOf({ cluster, as, requestedBy, policy }: Run): ChunkHead["run"] {
  return { cluster, as, requestedBy, policy: policy.name };
}

/** The tenant or the policy whose share of the room a run's backup takes. */
export function holderOf({ as, origin, policy }: Run): string {
  return as ?? (origin?.namespace === undefined ? policy.name : `${origin.namespace}/`);
}

/** For a batch of deletes that is begun again: the run may end before anyone learns what its last attempt did. */
export async function noteAsTried(store: RunStore, task: Task, uids: string[]): Promise<void> {
  const planned = (await store.entries(task.runId, uids)).filter(({ outcome }) => outcome === "planned");
  await store.putEntries(
    task,
    planned.map((entry) => ({ ...entry, wasTried: true })),
  );
}

/** What a run that has ended deleted, or may have. */
export function wentIn(run: Run, entries: Entry[]): Went[] {
  // Its process was killed, or lost the cluster or the answers, or it left the deleting to Helm.
  const mayHaveGone = run.onlySaves || (run.state === "failed" && run.saved);
  return entries.flatMap(
    ({ group, kind, namespace, name, uid, outcome, reason, isDerived, wasAbsent, wasTried }): Went[] => {
      const isCertain = outcome === "deleted" || (outcome === "cascaded" && run.finishedAt !== undefined);
      const isPossible =
        outcome === "gone" ||
        outcome === "cascaded" ||
        (outcome === "planned" && (mayHaveGone || wasTried)) ||
        (outcome === "failed" && reason === "error");
      const needsBackup = !wasAbsent && !(outcome === "cascaded" && isDerived);
      return isCertain || isPossible ? [[group, kind, namespace ?? null, name, uid, isCertain && needsBackup]] : [];
    },
  );
}
