import { distinctKinds, qualifiedKind } from "@kubesweep/kube";
import type { Due, Narrow } from "@kubesweep/queue";
import { hasEnded, isSettled, newRunId, type Run, type RunRequest, type RunStore, stopRun } from "@kubesweep/run";
import { iso, type LastRun, observeActiveRun, type Standing } from "./active-run.ts";
import { followingRunTime, repeatDelay, spacingAfter } from "./cadence.ts";
import { deletesInLastHour } from "./recent-deletes.ts";

export interface StepInput {
  store: RunStore;
  /** The policy's. */
  uid: string;
  request: Omit<RunRequest, "id">;
  /** The timers of this cluster, earliest first. */
  parts: Due[];
  now: number;
  /** A delay until a time on its own cluster, whose clock may differ. */
  until(time: number): Promise<number>;
}

/** What to do once the standing is stored in the policy's status. */
export interface NextStep {
  standing: Standing;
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

/** Decides whether the policy starts a run on one cluster now, and over what. */
export async function nextStep(before: Standing, input: StepInput): Promise<NextStep> {
  const { store, uid, request, now } = input;
  const { standing, run, news } = await observeActiveRun(store, uid, before, now);
  const step: NextStep = { standing, news, arm: [] };
  if (run && !isSettled(run.state)) return { ...step, lookAgain: POLL_MS };

  const isCurrent = run?.origin?.generation === request.origin?.generation;
  if (before.activeRun && (!run || (news && isCurrent))) {
    // With no run, it was lost to a wipe, or to a crash just before it began.
    const { wholeIn, timersIn } = run && news ? await followUp(run, news, before, input) : { wholeIn: 0, timersIn: 0 };
    if (wholeIn < wholeRunIn(standing, now)) standing.nextRunTime = iso(now + wholeIn);
    const timers = request.policy.watch && timersIn < NEVER ? (before.activeRun.timers ?? []) : [];
    step.arm = timers.map((narrow) => ({ cluster: standing.name, narrow, inMs: timersIn }));
  }

  const parts = [...input.parts, ...step.arm].sort((a, b) => a.inMs - b.inMs);
  const partIn = Math.max(parts[0]?.inMs ?? NEVER, Date.parse(standing.notBefore ?? "") - now || 0);
  const wait = Math.min(wholeRunIn(standing, now), partIn);
  if (wait > 0) return { ...step, lookAgain: wait < NEVER ? wait : undefined };

  const held = standing.activeRun && run;
  if (held && !(await replace(step, held, input))) return { ...step, lookAgain: POLL_MS };
  const due = parts.filter(({ inMs }) => inMs <= 0);
  return { ...step, start: await begin(step.standing, due, held !== undefined, input), lookAgain: POLL_MS };
}

/** When a settled run calls for another search of the whole scope, and of the parts whose timers it took over. */
async function followUp(
  run: Run,
  { counts }: LastRun,
  { activeRun }: Standing,
  { request: { policy }, parts, until }: StepInput,
): Promise<{ wholeIn: number; timersIn: number }> {
  const repeatIn = repeatDelay(policy, run, counts) ?? NEVER;
  const dueIn = policy.watch && run.nextDue !== undefined ? await until(run.nextDue) : NEVER;
  const timersIn = Math.min(repeatIn, dueIn);
  if (run.narrow) return { wholeIn: NEVER, timersIn };
  // Without a timer for what it found due, the watcher is away or may not watch that kind.
  const hasTimer = activeRun?.timers || parts.some(({ inMs }) => inMs <= dueIn + CLOCK_SLACK_MS);
  return { wholeIn: hasTimer ? repeatIn : Math.min(repeatIn, Math.max(dueIn, spacingAfter(run))), timersIn };
}

function wholeRunIn({ nextRunTime }: Standing, now: number): number {
  return nextRunTime === undefined ? NEVER : Date.parse(nextRunTime) - now || 0;
}

/** Cancels a held run. False if it has not ended yet, because someone approved it in the same moment. */
async function replace(step: NextStep, held: Run, { store, uid, now }: StepInput): Promise<boolean> {
  await stopRun(store, held.id, "cancelled", {
    reason: "cancelled",
    message: "A newer run of its policy replaced it.",
  });
  const { standing, run } = await observeActiveRun(store, uid, step.standing, now);
  // A pause may have held it in mid-sweep.
  const ended = !run || hasEnded(run.state);
  if (ended) step.standing.recentDeletes = standing.recentDeletes;
  return ended;
}

/** Makes a new run its active one. One that replaces a held run must cover all that the held one did. */
async function begin(standing: Standing, due: Due[], replaces: boolean, input: StepInput): Promise<NextStep["start"]> {
  const { request, now } = input;
  const isTick = wholeRunIn(standing, now) <= 0;
  if (isTick) standing.nextRunTime = iso(await followingRunTime(request.policy, now));
  // A timer stands for the later objects of its part too, so whichever run takes it over must set it again.
  const timers = byKind(due);
  const namespaces = new Set(due.map(({ narrow }) => narrow.namespace));
  // Garbage of one kind may keep that of another, so the kinds that are due and those that wait are decided together.
  const kinds = distinctKinds([...timers, ...(standing.blockedKinds ?? [])]);
  const narrow =
    isTick || replaces ? undefined : { kinds, namespace: namespaces.size === 1 ? timers[0]?.namespace : undefined };
  const id = newRunId();
  standing.activeRun = { id, timers: timers.length > 0 ? timers : undefined };
  const spent = request.policy.watch ? deletesInLastHour(standing.recentDeletes, now) : 0;
  return { request: { ...request, id, narrow, context: standing.name || undefined, spent }, disarm: due };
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
