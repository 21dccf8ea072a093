import { RETENTION_MS, type RunStanding } from "@kubesweep/backup";
import type { Entry } from "@kubesweep/plan";
import type { Wanted } from "@kubesweep/policy";
import { type Counts, hasEnded } from "./report.ts";
import type { Run, Stage, Step, Task, Work } from "./run.ts";
import type { Marked, Scope } from "./scope.ts";

const RUNS_KEPT_PER_POLICY = 20;
/** However many runs end at once, whoever waits for one has this long to fetch its report. */
export const COLLECT_WITHIN_MS = 10_000;

/** The runs that a store should drop, now that one of `policy` has ended. */
export function surplusRuns(runs: Run[], policy: string): Run[] {
  const endedAt = (run: Run): number => run.finishedAt ?? run.requestedAt;
  const ended = runs.filter(({ state }) => hasEnded(state)).sort((a, b) => endedAt(b) - endedAt(a));
  const overCount = new Set(ended.filter((run) => run.policy.name === policy).slice(RUNS_KEPT_PER_POLICY));
  return ended.filter((run) => Date.now() - endedAt(run) > (overCount.has(run) ? COLLECT_WITHIN_MS : RETENTION_MS));
}

/** What one stage leaves for a later one. The numbers are a round, and the index of a list. */
export interface RunData {
  wanted: Wanted[];
  [scope: `scope/${number}`]: Scope;
  [marked: `marked/${number}/${number}`]: Marked;
}

/**
 * Where runs live. Each method is atomic. One that takes a task does nothing unless the run is still at that task's
 * step, so a task that is executed late or twice can't undo what came after it.
 */
export interface RunStore {
  /** It is reached over a network, so an error from it may pass. */
  readonly mayBeAway: boolean;

  /** False if the id is taken. */
  create(run: Run, work: Work[], data: Partial<RunData>): Promise<boolean>;
  get(id: string): Promise<Run | undefined>;
  /** Newest first, and without those of a newer format. */
  list(query?: { policy?: string; limit?: number }): Promise<Run[]>;
  /**
   * Stores `run` if the stored one is at the revision before. `work` replaces the pending tasks. A run that has ended
   * loses its data, and the oldest ended runs of its policy are dropped.
   */
  update(run: Run, work?: Work[]): Promise<boolean>;
  remove(id: string): Promise<void>;
  /** Resolves when the run may have changed, and after `ms` at the latest. */
  changed(id: string, ms: number): Promise<void>;

  pending(id: string): Promise<Task[]>;
  /** Begins a pending task, and counts how often it has been begun. */
  begin(task: Task): Promise<{ work: Work; attempt: number } | undefined>;
  /** Puts a task down until its next attempt, unless someone has begun it since `attempt`. */
  release(task: Task, attempt: number): Promise<void>;
  /** Returns how many tasks the step still waits for. */
  complete(task: Task): Promise<number | undefined>;
  /** Drops the tasks that nobody has in hand, and returns how many are left. */
  dropWaiting(step: Step): Promise<number | undefined>;

  /** By UID, where the new outcome `overrules` the stored one. The entries of `dropped` are removed. */
  putEntries(step: Step & { stage: Stage }, entries: Entry[], dropped?: string[]): Promise<void>;
  /** All of them, or those of `uids`. */
  entries(id: string, uids?: string[]): Promise<Entry[]>;
  /** Entries by their present outcome. */
  counts(id: string): Promise<Counts>;

  putData<Name extends keyof RunData>(task: Task, name: Name, value: RunData[Name]): Promise<void>;
  data<Name extends keyof RunData>(id: string, names: Name[]): Promise<(RunData[Name] | undefined)[]>;

  /** True for the first caller with this key, until `ms` have passed. */
  firstTime(key: string, ms: number): Promise<boolean>;
  /** Whether `firstTime` would be false. */
  hasHappened(key: string): Promise<boolean>;
}

/** For the room that backups share. */
export async function standingsIn(store: RunStore): Promise<Map<string, RunStanding>> {
  const standingOf = ({ state, finishedAt, saved, round }: Run): RunStanding => {
    if (!hasEnded(state)) return "under way";
    return finishedAt !== undefined && !saved && round === 0 ? "unsaved" : "ended";
  };
  return new Map((await store.list()).map((run) => [run.id, standingOf(run)]));
}
