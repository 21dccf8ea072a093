import type { ChunkHead, Went } from "@kubesweep/backup";
import type { Entry } from "@kubesweep/plan";
import type { Run } from "../model/run.ts";

export function headOf({ cluster, as, requestedBy, policy }: Run): ChunkHead["run"] {
  return { cluster, as, requestedBy, policy: policy.name };
}

/** The tenant or the policy whose share of the room a run's backup takes. */
export function holderOf({ as, origin, policy }: Run): string {
  return as ?? (origin?.namespace === undefined ? policy.name : `${origin.namespace}/`);
}

/** What a run that has ended deleted, or may have. */
export function wentIn(run: Run, entries: Entry[]): Went[] {
  // Its process was killed, or lost the cluster or the answers, or it left the deleting to Helm.
  const mayHaveGone = run.onlySaves || (run.state === "failed" && run.saved);
  return entries.flatMap(({ group, kind, namespace, name, uid, outcome, reason, isDerived, wasAbsent }): Went[] => {
    const isCertain = outcome === "deleted" || (outcome === "cascaded" && run.finishedAt !== undefined);
    const isPossible =
      outcome === "gone" ||
      outcome === "cascaded" ||
      (outcome === "planned" && mayHaveGone) ||
      (outcome === "failed" && reason === "error");
    const needsBackup = !wasAbsent && !(outcome === "cascaded" && isDerived);
    return isCertain || isPossible ? [[group, kind, namespace ?? null, name, uid, isCertain && needsBackup]] : [];
  });
}
