import { DAY_MS } from "@kubesweep/backup";
import { hasEnded } from "./report.ts";
import type { Run } from "./run.ts";

// A run with a backup is on record for as long as that. These are the allowances of all others.

/** Of each policy, and separately of those that changed something and those that did not. */
export const RUNS_KEPT_PER_POLICY = 20;
/** For all the runs that changed nothing, whatever their policy. */
export const IDLE_RUNS_BYTES = 64 * 2 ** 20;
export const RETENTION_MS = 7 * DAY_MS;
/** However many runs end at once, whoever waits for one has this long to fetch its report. */
export const COLLECT_WITHIN_MS = 10_000;

export function recordBytes(entries: number): number {
  return 1500 + 400 * entries;
}

/** Runs that share an allowance have the same one of these. */
export function allowanceOf({ policy, record }: Run): string {
  return `${record?.hasChanges ? "changed" : "idle"}:${policy.name}`;
}

/** The ended runs among these that a store should drop. */
export function surplusRuns(runs: Run[]): Run[] {
  const endedAt = (run: Run): number => run.finishedAt ?? run.requestedAt;
  const counts = new Map<string, number>();
  let idleBytes = 0;
  return runs
    .filter(({ state }) => hasEnded(state))
    .sort((a, b) => endedAt(b) - endedAt(a))
    .filter((run) => {
      const newer = counts.get(allowanceOf(run)) ?? 0;
      counts.set(allowanceOf(run), newer + 1);
      const isIdle = !run.record?.hasChanges;
      const isOver = newer >= RUNS_KEPT_PER_POLICY || (isIdle && idleBytes > IDLE_RUNS_BYTES);
      if (isIdle && !isOver) idleBytes += run.record?.bytes ?? 0;
      return Date.now() - endedAt(run) > (isOver ? COLLECT_WITHIN_MS : RETENTION_MS);
    });
}
