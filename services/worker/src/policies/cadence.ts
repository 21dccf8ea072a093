import { nextOccurrence, type Policy, parseDuration } from "@kubesweep/policy";
import type { Counts, Run } from "@kubesweep/run";

/** A watching policy also searches its whole scope this often, for what no event announces. */
const RESYNC_MS = 3_600_000;
const AFTER_TROUBLE_MS = 60_000;
const AFTER_KEEPING_MS = 10 * 60_000;
const LEAST_SPACING_MS = 200;

/** When a new or edited policy first runs. */
export async function firstRunTime(policy: Policy, now: number): Promise<number> {
  return policy.schedule ? nextOccurrence(policy.schedule, policy.timeZone, now) : now;
}

/** When it next searches its whole scope, given that it begins to now. Missed ticks are not made up. */
export async function followingRunTime(policy: Policy, now: number): Promise<number | undefined> {
  if (policy.schedule) return nextOccurrence(policy.schedule, policy.timeZone, now);
  if (policy.every) return now + parseDuration(policy.every);
  return policy.watch ? now + RESYNC_MS : undefined;
}

/** How soon to repeat a run that may have left garbage behind, where no tick is coming to do that. */
export function repeatDelay(policy: Policy, run: Run, counts: Pick<Counts, "failed" | "kept">): number | undefined {
  if (policy.schedule || policy.every) return undefined;
  if (run.state === "failed") return AFTER_TROUBLE_MS;
  if (!policy.watch) return undefined;
  if (counts.failed > 0 || run.gaps.length > 0) return AFTER_TROUBLE_MS;
  // What keeps an object can end with no event on it: a marker on its contents, the hour's deletes.
  const mayPass = counts.kept > 0 || run.state === "cancelled" || run.stop?.reason === "max-deletes";
  return mayPass ? AFTER_KEEPING_MS : undefined;
}

/** A watch may spend at most half of the time listing. */
export function spacingAfter({ requestedAt, reviewedAt = requestedAt, round }: Run): number {
  return Math.min(Math.max(LEAST_SPACING_MS, round === 0 ? reviewedAt - requestedAt : 0), AFTER_TROUBLE_MS);
}
