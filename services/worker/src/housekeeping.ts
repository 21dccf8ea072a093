import { approveRun, RunStateError, recoverRun } from "@kubesweep/engine";
import type { Backend, Pause } from "@kubesweep/queue";

const STALLED_MS = 5000;

/** Returns a chore that resumes the runs which a pause held, and queues again the tasks of runs that stand still. */
export function housekeeper({ store, queues }: Backend, pause: Pause): () => Promise<void> {
  let seen = new Map<string, { progress: string; since: number }>();
  return async () => {
    const earlier = seen;
    seen = new Map();
    for (const { id, state, stop, ending, revision } of await store.unfinished()) {
      if (state === "held" && !ending) {
        if (stop?.reason !== "paused" || (await pause.isPaused())) continue;
        await queues.dispatch(await approveRun(store, id).catch(unlessResumed));
        continue;
      }
      const progress = JSON.stringify([revision, await store.counts(id)]);
      const before = earlier.get(id);
      const since = before?.progress === progress ? before.since : performance.now();
      // A task that is queued already is not queued twice, so this is harmless for a run that is only slow.
      if (performance.now() - since > STALLED_MS) await queues.dispatchAgain(await recoverRun(store, id));
      else seen.set(id, { progress, since });
    }
  };
}

/** Another worker was first. */
function unlessResumed(error: unknown): never[] {
  if (error instanceof RunStateError) return [];
  throw error;
}
