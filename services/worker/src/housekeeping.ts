import type { Backend, Pause } from "@kubesweep/queue";
import { approveRun, type Run, RunStateError, recoverRun, stopRun } from "@kubesweep/run";

const STALLED_MS = 5000;
const HELD_PER_POLICY = 20;
const REPLACED = { reason: "cancelled", message: "Newer runs of its policy replaced it." } as const;

/**
 * Returns a chore that resumes the runs which a pause held, queues again the tasks of runs that stand still, and cancels
 * the oldest of too many that wait for approval.
 */
export function housekeeper({ store, queues }: Backend, pause: Pause): () => Promise<void> {
  let seen = new Map<string, { progress: string; since: number }>();
  return async () => {
    const earlier = seen;
    seen = new Map();
    const runs = await store.unfinished();
    for (const { id } of surplusHeld(runs)) await stopRun(store, id, "cancelled", REPLACED);
    for (const { id, state, stop, ending, revision } of runs) {
      if (state === "held" && !ending) {
        if (stop?.reason !== "paused" || (await pause.isPaused())) continue;
        await queues.dispatch(await approveRun(store, id).catch(unlessResumed));
        continue;
      }
      const progress = JSON.stringify([revision, await store.counts(id)]);
      const before = earlier.get(id);
      const since = before?.progress === progress ? before.since : performance.now();
      // A task that is queued already is not queued twice, so this is harmless for a run that is only slow.
      if (performance.now() - since > STALLED_MS) await queues.dispatch(await recoverRun(store, id));
      else seen.set(id, { progress, since });
    }
  };
}

/** A pipeline that never approves would otherwise leave a whole plan in Redis each time, for a week. */
function surplusHeld(runs: Run[]): Run[] {
  const newer = new Map<string, number>();
  return runs
    .filter(({ state, stop }) => state === "held" && stop?.reason !== "paused")
    .sort((a, b) => b.requestedAt - a.requestedAt)
    .filter(({ policy, context }) => {
      const key = JSON.stringify([policy.name, context]);
      const count = newer.get(key) ?? 0;
      newer.set(key, count + 1);
      return count >= HELD_PER_POLICY;
    });
}

/** Another worker was first. */
function unlessResumed(error: unknown): never[] {
  if (error instanceof RunStateError) return [];
  throw error;
}
