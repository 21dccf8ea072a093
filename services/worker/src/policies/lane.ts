import {
  type Counts,
  hasEnded,
  isSettled,
  newRunId,
  type Run,
  type RunRequest,
  type RunStore,
  stopRun,
  summarise,
} from "@kubesweep/engine";
import { qualifiedKind } from "@kubesweep/kube";
import { type PolicyStatus, timestamp } from "@kubesweep/policy";
import type { Due, Narrow } from "@kubesweep/queue";
import { followingRunTime, repeatDelay, spacingAfter } from "./cadence.ts";

/** Where a policy stands on one cluster. Its runs there never overlap, and wait for no other cluster. */
export type Lane = NonNullable<PolicyStatus["clusters"]>[number];
export type LastRun = NonNullable<Lane["lastRun"]>;

export interface LaneInput {
  store: RunStore;
  request: Omit<RunRequest, "id">;
  /** The timers of this lane's cluster, earliest first. */
  parts: Due[];
  now: number;
  /** A delay until a time on the lane's own cluster, whose clock may differ. */
  until(time: number): Promise<number>;
}

/** What to do once the lane is stored in the policy's status. */
export interface LaneStep {
  lane: Lane;
  /** A run that has been held or has ended since the last look. */
  news?: LastRun;
  arm: Due[];
  start?: { request: RunRequest; disarm: Due[] };
  lookAgain?: number;
}

/** A run wakes its policy when it settles. This is for when that is lost. */
const POLL_MS = 5000;
const HOUR_MS = 3_600_000;

export async function stepLane(before: Lane, input: LaneInput): Promise<LaneStep> {
  const { store, now } = input;
  const step: LaneStep = { lane: { ...before }, arm: [] };
  const { lane } = step;
  const run = lane.activeRun && (await store.get(lane.activeRun.id));
  if (lane.activeRun && !run) Object.assign(lane, { activeRun: undefined, nextRunTime: iso(now) });
  if (run && !isSettled(run.state)) return { ...step, lookAgain: POLL_MS };
  if (run && (run.id !== lane.lastRun?.id || run.state !== lane.lastRun.state)) await absorb(step, run, input);
  if (run && hasEnded(run.state)) lane.activeRun = undefined;
  const held = lane.activeRun?.id;

  const parts = [...input.parts, ...step.arm].sort((a, b) => a.inMs - b.inMs);
  const wholeIn = lane.nextRunTime === undefined ? Number.POSITIVE_INFINITY : Date.parse(lane.nextRunTime) - now;
  const partIn = Math.max(parts[0]?.inMs ?? Number.POSITIVE_INFINITY, Date.parse(lane.notBefore ?? "") - now || 0);
  const wait = Math.min(wholeIn, partIn);
  if (wait > 0) return { ...step, lookAgain: Number.isFinite(wait) ? wait : undefined };

  if (held) {
    await stopRun(store, held, "cancelled", { reason: "cancelled", message: "A newer run of its policy replaced it." });
    // Someone approved it in the same moment.
    if (!hasEnded((await store.get(held))?.state ?? "done")) return { ...step, lookAgain: POLL_MS };
  }
  // A run that replaces a held one must cover all that the held one did.
  const whole = wholeIn <= 0 || held !== undefined;
  const due = parts.filter(({ inMs }) => inMs <= 0);
  const narrow = whole ? undefined : narrowTo(due);
  const disarm = due.filter((part) => !narrow || qualifiedKind(part.narrow) === qualifiedKind(narrow));
  if (wholeIn <= 0) lane.nextRunTime = iso(await followingRunTime(input.request.policy, now));
  lane.activeRun = { id: newRunId(), narrow };
  const spent = recent(lane, now).reduce((sum, { count }) => sum + count, 0);
  const request = { ...input.request, ...lane.activeRun, context: lane.name || undefined, spent };
  return { ...step, start: { request, disarm }, lookAgain: POLL_MS };
}

/** One kind at a time. Several of its namespaces are one list. */
function narrowTo(due: Due[]): Narrow {
  const { narrow } = due[0] as Due;
  const alone = due.every(
    (part) => qualifiedKind(part.narrow) !== qualifiedKind(narrow) || part.narrow.namespace === narrow.namespace,
  );
  return alone ? narrow : { group: narrow.group, kind: narrow.kind };
}

async function absorb(step: LaneStep, run: Run, { store, request, now, until }: LaneInput): Promise<void> {
  const { lane } = step;
  const { policy } = request;
  const { counts } = summarise(run, await store.counts(run.id));
  lane.lastRun = {
    id: run.id,
    state: run.state,
    time: timestamp(now),
    counts,
    gaps: run.gaps.length,
    ...troubleOf(run, counts),
  };
  step.news = lane.lastRun;
  if (policy.watch) {
    lane.notBefore = iso(now + spacingAfter(run));
    lane.recentDeletes = withDeletes(
      recent(lane, now),
      now,
      policy.maxDeletes !== undefined && hasEnded(run.state) ? counts.deleted : 0,
    );
  }
  if (run.origin?.generation !== request.origin?.generation) return;

  const repeatIn = repeatDelay(policy, run, counts);
  if (!run.narrow) {
    // The watcher arms the timers of what is due, each narrowed to its part.
    if (repeatIn !== undefined)
      lane.nextRunTime = iso(Math.min(now + repeatIn, Date.parse(lane.nextRunTime ?? "") || now + repeatIn));
    return;
  }
  const delays = [repeatIn, run.nextDue && (await until(run.nextDue))].filter((delay) => delay !== undefined);
  if (delays.length > 0) step.arm.push({ cluster: lane.name, narrow: run.narrow, inMs: Math.min(...delays) });
}

function troubleOf({ stop, gaps }: Run, counts: Counts): { reason?: string; message?: string } {
  if (stop) return stop;
  if (counts.failed > 0) return { reason: "delete-failed", message: `${counts.failed} of its deletes failed.` };
  return gaps[0] ? { reason: "gaps", message: gaps[0].message } : {};
}

type Deletes = NonNullable<Lane["recentDeletes"]>;

function recent({ recentDeletes = [] }: Lane, now: number): Deletes {
  return recentDeletes.filter(({ minute }) => Date.parse(minute) + 60_000 > now - HOUR_MS);
}

function withDeletes(deletes: Deletes, now: number, count: number): Deletes | undefined {
  const minute = timestamp(now - (now % 60_000));
  const total = count + (deletes.find((entry) => entry.minute === minute)?.count ?? 0);
  const all = [...deletes.filter((entry) => entry.minute !== minute), { minute, count: total }].filter(
    (entry) => entry.count > 0,
  );
  return all.length > 0 ? all : undefined;
}

export function iso(time: number | undefined): string | undefined {
  return time === undefined ? undefined : new Date(time).toISOString();
}
