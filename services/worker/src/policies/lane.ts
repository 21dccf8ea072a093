import { hasEnded, isSettled, newRunId, type Run, type RunRequest, type RunStore, stopRun } from "@kubesweep/engine";
import { qualifiedKind } from "@kubesweep/kube";
import type { Due, Narrow } from "@kubesweep/queue";
import { iso, type Lane, type LastRun, observeActiveRun } from "./active-run.ts";
import { followingRunTime, repeatDelay, spacingAfter } from "./cadence.ts";
import { deletesInLastHour } from "./recent-deletes.ts";

export interface LaneInput {
  store: RunStore;
  /** The policy's. */
  uid: string;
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
/** Each process knows the API server's clock to the second. */
const CLOCK_SLACK_MS = 2000;
const NEVER = Number.POSITIVE_INFINITY;

/** Decides whether a lane starts a run now, and over what. */
export async function stepLane(before: Lane, input: LaneInput): Promise<LaneStep> {
  const { store, uid, request, now } = input;
  const { lane, run, news } = await observeActiveRun(store, uid, before, now);
  const step: LaneStep = { lane, news, arm: [] };
  if (run && !isSettled(run.state)) return { ...step, lookAgain: POLL_MS };

  const isCurrent = run?.origin?.generation === request.origin?.generation;
  if (before.activeRun && (!run || (news && isCurrent))) {
    // With no run, it was lost to a wipe, or to a crash just before it began.
    const { wholeIn, timersIn } = run && news ? await followUp(run, news, before, input) : { wholeIn: 0, timersIn: 0 };
    if (wholeIn < wholeRunIn(lane, now)) lane.nextRunTime = iso(now + wholeIn);
    const timers = request.policy.watch && timersIn < NEVER ? (before.activeRun.timers ?? []) : [];
    step.arm = timers.map((narrow) => ({ cluster: lane.name, narrow, inMs: timersIn }));
  }

  const parts = [...input.parts, ...step.arm].sort((a, b) => a.inMs - b.inMs);
  const partIn = Math.max(parts[0]?.inMs ?? NEVER, Date.parse(lane.notBefore ?? "") - now || 0);
  const wait = Math.min(wholeRunIn(lane, now), partIn);
  if (wait > 0) return { ...step, lookAgain: wait < NEVER ? wait : undefined };

  const held = lane.activeRun && run;
  if (held && !(await replace(step, held, input))) return { ...step, lookAgain: POLL_MS };
  const due = parts.filter(({ inMs }) => inMs <= 0);
  return { ...step, start: await begin(step.lane, due, held !== undefined, input), lookAgain: POLL_MS };
}

/** When a settled run calls for another search of the whole scope, and of the parts whose timers it took over. */
async function followUp(
  run: Run,
  { counts }: LastRun,
  { activeRun }: Lane,
  { request: { policy }, parts, until }: LaneInput,
): Promise<{ wholeIn: number; timersIn: number }> {
  const repeatIn = repeatDelay(policy, run, counts) ?? NEVER;
  const dueIn = policy.watch && run.nextDue !== undefined ? await until(run.nextDue) : NEVER;
  const timersIn = Math.min(repeatIn, dueIn);
  if (run.narrow) return { wholeIn: NEVER, timersIn };
  // Without a timer for what it found due, the watcher is away or may not watch that kind.
  const hasTimer = activeRun?.timers || parts.some(({ inMs }) => inMs <= dueIn + CLOCK_SLACK_MS);
  return { wholeIn: hasTimer ? repeatIn : Math.min(repeatIn, Math.max(dueIn, spacingAfter(run))), timersIn };
}

function wholeRunIn({ nextRunTime }: Lane, now: number): number {
  return nextRunTime === undefined ? NEVER : Date.parse(nextRunTime) - now || 0;
}

/** Cancels a held run. False if it has not ended yet, because someone approved it in the same moment. */
async function replace(step: LaneStep, held: Run, { store, uid, now }: LaneInput): Promise<boolean> {
  await stopRun(store, held.id, "cancelled", {
    reason: "cancelled",
    message: "A newer run of its policy replaced it.",
  });
  const { lane, run } = await observeActiveRun(store, uid, step.lane, now);
  // A pause may have held it in mid-sweep.
  const ended = !run || hasEnded(run.state);
  if (ended) step.lane.recentDeletes = lane.recentDeletes;
  return ended;
}

/** Makes a new run the lane's active one. One that replaces a held run must cover all that the held one did. */
async function begin(lane: Lane, due: Due[], replaces: boolean, input: LaneInput): Promise<LaneStep["start"]> {
  const { request, now } = input;
  const isTick = wholeRunIn(lane, now) <= 0;
  if (isTick) lane.nextRunTime = iso(await followingRunTime(request.policy, now));
  const kinds = byKind(due);
  const narrow = isTick || replaces ? undefined : kinds[0];
  // A timer stands for the later objects of its part too, so whichever run takes it over must set it again.
  const timers = narrow ? [narrow] : kinds;
  const disarm = due.filter((part) => !narrow || qualifiedKind(part.narrow) === qualifiedKind(narrow));
  const id = newRunId();
  lane.activeRun = { id, timers: timers.length > 0 ? timers : undefined };
  const spent = request.policy.watch ? deletesInLastHour(lane.recentDeletes, now) : 0;
  return { request: { ...request, id, narrow, context: lane.name || undefined, spent }, disarm };
}

/** One part for each kind, earliest first. Several of its namespaces are one list. */
function byKind(due: Due[]): Narrow[] {
  const kinds = new Map<string, Narrow>();
  for (const { narrow } of due) {
    const { namespace } = kinds.get(qualifiedKind(narrow)) ?? narrow;
    kinds.set(qualifiedKind(narrow), { ...narrow, namespace: namespace === narrow.namespace ? namespace : undefined });
  }
  return [...kinds.values()];
}
