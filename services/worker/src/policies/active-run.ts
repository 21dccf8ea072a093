import { distinctKinds } from "@kubesweep/kube";
import { type PolicyStatus, timestamp } from "@kubesweep/policy";
import { type Counts, hasEnded, isSettled, type Run, type RunStore, summarise } from "@kubesweep/run";
import { spacingAfter } from "./cadence.ts";
import { withDeletes } from "./recent-deletes.ts";

/** Where a policy stands on one cluster. Its runs there never overlap, and wait for no other cluster. */
export type Standing = NonNullable<PolicyStatus["clusters"]>[number];
export type LastRun = NonNullable<Standing["lastRun"]>;

export interface Observed {
  standing: Standing;
  /** What was its active run. Undefined if it had none, or Redis has lost it. */
  run?: Run;
  /** Set when that run has been held or has ended since the last look. */
  news?: LastRun;
}

/** Brings the standing of the policy with this UID up to date with what has become of its active run. */
export async function observeActiveRun(store: RunStore, uid: string, before: Standing, now: number): Promise<Observed> {
  const run = before.activeRun && (await store.get(before.activeRun.id));
  // A status can be copied or edited, and must give no hold on another policy's run.
  if (run?.origin?.uid !== uid) return { standing: { ...before, activeRun: undefined } };
  const standing = { ...before, activeRun: hasEnded(run.state) ? undefined : before.activeRun };
  if (!isSettled(run.state)) return { standing, run };

  const { id, state, policy } = run;
  const { counts } = summarise(run, await store.counts(id));
  const { reason, message } = troubleOf(run, counts);
  const known = before.lastRun;
  if (known?.id === id && known.state === state && known.reason === reason) return { standing, run };

  standing.lastRun = { id, state, time: timestamp(now), counts, gaps: run.gaps.length, reason, message };
  if (policy.watch) {
    const counted = policy.maxDeletes !== undefined && hasEnded(state) ? counts.deleted : 0;
    const blocked = [...(run.narrow ? (standing.blockedKinds ?? []) : []), ...(run.blockedKinds ?? [])];
    standing.blockedKinds = blocked.length > 0 ? distinctKinds(blocked) : undefined;
    standing.notBefore = iso(now + spacingAfter(run));
    standing.recentDeletes = withDeletes(standing.recentDeletes, now, counted);
  }
  return { standing, run, news: standing.lastRun };
}

function troubleOf({ stop, gaps }: Run, counts: Counts): { reason?: string; message?: string } {
  if (stop) return stop;
  if (counts.failed > 0) return { reason: "delete-failed", message: `${counts.failed} of its deletes failed.` };
  return gaps[0] ? { reason: "gaps", message: gaps[0].message } : {};
}

export function iso(time: number | undefined): string | undefined {
  return time === undefined ? undefined : new Date(time).toISOString();
}
