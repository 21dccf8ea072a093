import type { Counts, Entry, Outcome } from "@kubesweep/plan";
import QuickLRU from "quick-lru";
import { RunStateError } from "../model/errors.ts";
import { hasEnded, isSettled, noCounts } from "../model/report.ts";
import { surplusRuns } from "../model/retention.ts";
import { overrules, type Run, type Step, type Task, type Work } from "../model/run.ts";
import type { RunData, RunStore } from "../model/store.ts";
import type { Archive } from "../record/archive.ts";
import type { History } from "./history.ts";

interface Slot {
  run: Run;
  tasks: Map<number, { work: Work; attempt: number; inHand?: boolean }>;
  entries: Map<string, Entry>;
  counts: Counts;
  data: Partial<RunData>;
  listeners: Set<() => void>;
  /** The last write to the history, once the run has set out to delete. */
  recorded?: Promise<void>;
}

/** An operator whose every reconcile is held by a limit must not keep every plan. */
const HELD_RUNS_KEPT = 200;
const ARCHIVED_RUNS_LISTED = 100;

/** This process's runs in memory, and behind them what earlier processes left on this machine or in the backup store. */
export class LocalStore implements RunStore {
  readonly mayBeAway = false;
  readonly #slots = new Map<string, Slot>();
  readonly #seen = new QuickLRU<string, true>({ maxSize: 100_000 });
  readonly #history: History;
  readonly #archive: Archive;

  constructor(history: History, archive: Archive) {
    this.#archive = archive;
    this.#history = history;
  }

  async create(run: Run, work: Work[], data: Partial<RunData>): Promise<boolean> {
    // Only an idempotency key gives an id that an earlier process may have used.
    if ((run.fingerprint && (await this.#earlier(run.id))) || this.#slots.has(run.id)) return false;
    const empty = { entries: new Map(), counts: noCounts(), listeners: new Set<() => void>() };
    this.#slots.set(run.id, { run, tasks: indexed(work), data, ...empty });
    return true;
  }

  async get(id: string): Promise<Run | undefined> {
    const slot = this.#slots.get(id);
    // Whoever sees that a run has ended may exit at once.
    if (slot && hasEnded(slot.run.state)) await slot.recorded;
    return slot?.run ?? (await this.#earlier(id))?.run;
  }

  async list({ policy, limit }: { policy?: string; limit?: number } = {}): Promise<Run[]> {
    const earlier = (await this.#history.list()).filter(({ id }) => !this.#slots.has(id));
    const known = new Set([...this.#slots.keys(), ...earlier.map(({ id }) => id)]);
    const archived = await this.#archive.newest(limit ?? ARCHIVED_RUNS_LISTED, (id) => known.has(id));
    return [...earlier, ...archived.map(({ run }) => run), ...[...this.#slots.values()].map(({ run }) => run)]
      .filter((run) => policy === undefined || run.policy.name === policy)
      .sort((a, b) => b.requestedAt - a.requestedAt)
      .slice(0, limit);
  }

  async update(run: Run, work?: Work[]): Promise<boolean> {
    const slot = this.#slots.get(run.id);
    if (!slot) throw new RunStateError(`Run ${run.id} belongs to another process. Stop it there, with Ctrl-C.`);
    if (slot.run.revision !== run.revision - 1) return false;
    const setsOut =
      ["save", "sweep", "restore"].includes(run.stage ?? "") && !run.restores?.dryRun && run.stage !== slot.run.stage;
    slot.run = run;
    if (work) slot.tasks = indexed(work);
    if ((setsOut && !(run.restores && slot.recorded)) || (slot.recorded && hasEnded(run.state))) this.#record(slot);
    if (isSettled(run.state)) this.#release(slot);
    if (isSettled(run.state)) for (const listener of slot.listeners) listener();
    // Another process takes a backup with no record for a finished run's, and may drop it.
    if (setsOut) await slot.recorded;
    return true;
  }

  async remove(id: string): Promise<void> {
    this.#slots.delete(id);
    await this.#history.remove(id);
  }

  changed(id: string, ms: number): Promise<void> {
    const slot = this.#slots.get(id);
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        slot?.listeners.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, slot && isSettled(slot.run.state) ? 0 : ms);
      slot?.listeners.add(wake);
    });
  }

  async pending(id: string): Promise<Task[]> {
    const slot = this.#slots.get(id);
    if (!slot) return [];
    return [...slot.tasks].map(([index, { work }]) => ({ runId: id, step: slot.run.step, index, stage: work.stage }));
  }

  async begin(task: Task): Promise<{ work: Work; attempt: number } | undefined> {
    const pending = this.#at(task)?.tasks.get(task.index);
    if (pending) pending.inHand = true;
    return pending && { work: pending.work, attempt: ++pending.attempt };
  }

  async release(task: Task, attempt: number): Promise<void> {
    const pending = this.#at(task)?.tasks.get(task.index);
    if (pending?.attempt === attempt) pending.inHand = false;
  }

  async complete(task: Task): Promise<number | undefined> {
    const tasks = this.#at(task)?.tasks;
    tasks?.delete(task.index);
    return tasks?.size;
  }

  async dropWaiting(step: Step): Promise<number | undefined> {
    const tasks = this.#at(step)?.tasks;
    for (const [index, { inHand }] of tasks ?? []) if (!inHand) tasks?.delete(index);
    return tasks?.size;
  }

  async putEntries(step: Step, entries: Entry[], dropped: string[] = []): Promise<void> {
    const slot = this.#at(step);
    if (!slot) return;
    for (const uid of dropped) {
      const previous = slot.entries.get(uid)?.outcome;
      if (previous) count(slot, previous, -1);
      slot.entries.delete(uid);
    }
    for (const entry of entries) {
      const previous = slot.entries.get(entry.uid)?.outcome;
      if (!overrules(entry.outcome, previous)) continue;
      if (previous) count(slot, previous, -1);
      count(slot, entry.outcome, 1);
      slot.entries.set(entry.uid, entry);
    }
  }

  async entries(id: string, uids?: string[]): Promise<Entry[]> {
    const entries =
      this.#slots.get(id)?.entries ??
      new Map(
        (await ((await this.#history.read(id)) ? this.#history : this.#archive).entries(id)).map((entry) => [
          entry.uid,
          entry,
        ]),
      );
    return uids ? uids.flatMap((uid) => entries.get(uid) ?? []) : [...entries.values()];
  }

  async counts(id: string): Promise<Counts> {
    return { ...((this.#slots.get(id) ?? (await this.#earlier(id)))?.counts ?? noCounts()) };
  }

  async putData<Name extends keyof RunData>(task: Task, name: Name, value: RunData[Name]): Promise<void> {
    const slot = this.#at(task);
    if (slot) slot.data[name] = value;
  }

  async data<Name extends keyof RunData>(id: string, names: Name[]): Promise<(RunData[Name] | undefined)[]> {
    return names.map((name) => this.#slots.get(id)?.data[name] as RunData[Name] | undefined);
  }

  async hasHappened(key: string): Promise<boolean> {
    return this.#seen.has(key);
  }

  async firstTime(key: string, ms: number): Promise<boolean> {
    if (this.#seen.has(key)) return false;
    this.#seen.set(key, true, { maxAge: ms });
    return true;
  }

  async #earlier(id: string): Promise<{ run: Run; counts: Counts } | undefined> {
    return (await this.#history.read(id)) ?? this.#archive.get(id);
  }

  #at({ runId, step }: Step): Slot | undefined {
    const slot = this.#slots.get(runId);
    return slot?.run.step === step ? slot : undefined;
  }

  /** The history is a convenience: a run without backups must work where nothing can be written. */
  #record(slot: Slot): void {
    const entries = !slot.recorded || hasEnded(slot.run.state) ? [...slot.entries.values()] : undefined;
    const write = (): Promise<void> => this.#history.write(slot.run, slot.counts, entries);
    slot.recorded = (slot.recorded ?? Promise.resolve()).then(write).catch(() => undefined);
  }

  #release(slot: Slot): void {
    if (hasEnded(slot.run.state)) slot.data = {};
    const runs = [...this.#slots.values()].map(({ run }) => run);
    const abandoned = runs.filter(({ state }) => state === "held").slice(0, -HELD_RUNS_KEPT);
    for (const { id } of [...surplusRuns(runs), ...abandoned]) this.#slots.delete(id);
  }
}

function count({ counts }: Slot, outcome: Outcome, change: number): void {
  counts[outcome] = (counts[outcome] ?? 0) + change;
}

function indexed(work: Work[]): Slot["tasks"] {
  return new Map(work.map((piece, index) => [index, { work: piece, attempt: 0 }]));
}
