import { randomBytes } from "node:crypto";
import { BackupError } from "@kubesweep/backup";
import { retractCascades } from "@kubesweep/plan";
import { RunStateError, UnknownRunError } from "../model/errors.ts";
import { hasEnded, isSettled, isUntouched, type Stop } from "../model/report.ts";
import { recordBytes } from "../model/retention.ts";
import { RUN_FORMAT, type Run, type RunRequest, type Step, type Task, tasksOf } from "../model/run.ts";
import type { RunStore } from "../model/store.ts";
import { wentIn } from "../record/went.ts";
import { afterApproval, afterFanOut, end, FIRST_WORK, type Move } from "./moves.ts";

// Every function here returns the tasks that its change made ready, for a runner to execute.

export function newRunId(): string {
  return randomBytes(6).toString("hex");
}

export async function requireRun(store: RunStore, id: string): Promise<Run> {
  const run = await store.get(id);
  if (!run) throw new UnknownRunError(`There is no run ${id}. \`kubesweep runs\` lists those that are kept.`);
  return run;
}

/** Starting an id that exists does nothing, so a caller may retry. */
export async function startRun(store: RunStore, request: RunRequest): Promise<Task[]> {
  // `wanted` can be megabytes, and the run is read before every task.
  const { wanted, ...policy } = request.policy;
  const status = { revision: 0, step: 0, round: 0, stage: "discover", state: "discovering" } as const;
  const run: Run = { format: RUN_FORMAT, ...request, policy, ...status, gaps: [], notes: [] };
  return (await store.create(run, FIRST_WORK, wanted ? { wanted } : {})) ? tasksOf(run, FIRST_WORK) : [];
}

export async function approveRun(store: RunStore, id: string): Promise<Task[]> {
  const run = await requireRun(store, id);
  if (run.state !== "held") throw new RunStateError(`Run ${id} is ${run.state}. Only a held run can be approved.`);
  return advance(store, { runId: id, step: run.step }, afterApproval);
}

/** Tasks under way notice within a moment, record what they did, and the last of them ends the run. */
export async function stopRun(store: RunStore, id: string, ending: "cancelled" | "failed", stop: Stop): Promise<void> {
  for (;;) {
    const run = await requireRun(store, id);
    if (hasEnded(run.state)) return;
    if (run.ending || (await store.update({ ...run, ending, stop, revision: run.revision + 1 }))) {
      await cutStepShort(store, { runId: id, step: run.step });
      return;
    }
  }
}

async function cutStepShort(store: RunStore, step: Step): Promise<Task[]> {
  return (await store.dropWaiting(step)) === 0 ? advance(store, step, afterFanOut) : [];
}

export async function completeTask(store: RunStore, task: Task): Promise<Task[]> {
  return (await store.complete(task)) === 0 ? advance(store, task, afterFanOut) : [];
}

/** The tasks that a run waits for, for when a runner died before it could queue them. */
export async function recoverRun(store: RunStore, id: string): Promise<Task[]> {
  const run = await store.get(id);
  if (!run || (isSettled(run.state) && !run.ending) || hasEnded(run.state)) return [];
  const step = { runId: id, step: run.step };
  if (run.ending) await cutStepShort(store, step);
  const pending = await store.pending(id);
  return pending.length > 0 ? pending : advance(store, step, afterFanOut);
}

/** Moves a run on from `step`, once however many callers try. A run that was told to stop ends instead. */
export async function advance(store: RunStore, { runId, step }: Step, decide: (run: Run) => Move): Promise<Task[]> {
  for (;;) {
    const run = await store.get(runId);
    if (run?.step !== step) return [];
    const { status, work } = run.ending ? end(run.ending, run.stop) : decide(run);
    let next: Run = { ...run, ...status, stage: work[0]?.stage, step: step + 1, revision: run.revision + 1 };
    if (hasEnded(next.state))
      next = await closed(store, { ...next, cascaded: await settleCascades(store, { runId, step }, next) });
    if (await store.update(next, work)) return tasksOf(next, work);
  }
}

/** A run as it is to be stored when it ends. Its backup is closed first, so that whoever sees it end can rely on that. */
async function closed(store: RunStore, run: Run): Promise<Run> {
  const counts = await store.counts(run.id);
  const hasChanges = counts.deleted + counts.gone + (counts.restored ?? 0) > 0;
  const mayHaveDeleted = async (): Promise<boolean> =>
    Boolean(run.saved) && wentIn(run, await store.entries(run.id)).length > 0;
  const ended = {
    ...run,
    hasBackup: run.hasBackup && (hasChanges || (await mayHaveDeleted())),
    record: { hasChanges, bytes: recordBytes(Object.values(counts).reduce((sum, count) => sum + count)) },
  };
  if (!run.hasBackup && !hasChanges) return ended;
  try {
    return store.closeRun
      ? { ...ended, notes: [...run.notes, ...(await store.closeRun(ended))] }
      : { ...ended, isUnclosed: true };
  } catch (error) {
    const note = `The backup's end, or the run's record, could not be stored yet: ${(error as Error).message}`;
    return {
      ...ended,
      isUnclosed: true,
      notes: error instanceof BackupError && ended.hasBackup ? [...run.notes, note] : run.notes,
    };
  }
}

/** A run that ends short of its plan reports no cascade that did not happen. Returns how many did. */
async function settleCascades(store: RunStore, step: Step, { state, decided }: Run): Promise<number> {
  const counts = await store.counts(step.runId);
  // A run that was only to plan keeps its forecast.
  if (counts.cascaded === 0 || (state === "done" && isUntouched(counts))) return 0;
  if (counts.planned === 0 && counts.deleted + counts.gone === decided?.going) return counts.cascaded;
  const { changed, dropped } = retractCascades(await store.entries(step.runId));
  await store.putEntries({ ...step, stage: "sweep" }, changed, dropped);
  return (await store.counts(step.runId)).cascaded;
}

/** For a run that only saved: something else has now deleted its plan. */
export async function recordAsDeleted(store: RunStore, { id, step }: Run): Promise<void> {
  const planned = (await store.entries(id)).filter(({ outcome }) => outcome === "planned");
  await store.putEntries(
    { runId: id, step, stage: "sweep" },
    planned.map((entry) => ({ ...entry, outcome: "deleted" })),
  );
}
