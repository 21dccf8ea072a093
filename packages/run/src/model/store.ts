import type { Counts, Entry } from "@kubesweep/plan";
import type { Wanted } from "@kubesweep/policy";
import type { Run, Stage, Step, Task, Work } from "./run.ts";
import type { Marked, Scope } from "./scope.ts";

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
  /** Set in a process that has the backups. Given a run that is about to end, it returns notes for that run. */
  closeRun?: (run: Run) => Promise<string[]>;

  /** False if the id is taken. */
  create(run: Run, work: Work[], data: Partial<RunData>): Promise<boolean>;
  get(id: string): Promise<Run | undefined>;
  /** Newest first, and without those of a newer format. */
  list(query?: { policy?: string; limit?: number }): Promise<Run[]>;
  /**
   * Stores `run` if the stored one is at the revision before. `work` replaces the pending tasks. A run that has ended
   * loses its data, and the ended runs that are past their allowance are dropped.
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
