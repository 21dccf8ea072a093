import { setTimeout as sleep } from "node:timers/promises";
import { ALL_OUTCOMES, type Entry } from "@kubesweep/plan";
import {
  COLLECT_WITHIN_MS,
  type Counts,
  hasEnded,
  isReadable,
  isSettled,
  noCounts,
  overrules,
  RETENTION_MS,
  type Run,
  type RunData,
  type RunStore,
  type Stage,
  type Step,
  type StoredRun,
  type Task,
  upgradeEntry,
  upgradeRun,
  type Work,
} from "@kubesweep/run";
import type { Redis } from "ioredis";
import { Allowances } from "./allowances.ts";
import { key } from "./redis.ts";
import * as lua from "./run-scripts.ts";

const POLL_MS = 20;
/** Redis serves nobody else while a script runs. */
const ENTRIES_PER_SCRIPT = 1000;

const REFUSED_CHANGES = ALL_OUTCOMES.flatMap((next) =>
  ALL_OUTCOMES.filter((previous) => !overrules(next, previous)).map((previous) => `${next}<${previous}`),
).join(" ");

export class RedisStore implements RunStore {
  readonly mayBeAway = true;
  readonly #redis: Redis;
  readonly #allowances: Allowances;
  readonly #onSettled: (run: Run) => Promise<void>;

  /** `onSettled` is called in the one process that held or ended the run. It must not throw. */
  constructor(redis: Redis, onSettled: (run: Run) => Promise<void>) {
    this.#redis = redis;
    this.#allowances = new Allowances(redis);
    this.#onSettled = onSettled;
  }

  create(run: Run, work: Work[], data: Partial<RunData>): Promise<boolean> {
    return this.#write(run, work, data);
  }

  async get(id: string): Promise<Run | undefined> {
    const stored = await this.#stored(id);
    return stored && upgradeRun(stored);
  }

  async list({ policy, limit = 0 }: { policy?: string; limit?: number } = {}): Promise<Run[]> {
    const index = policy === undefined ? lua.ALL_RUNS : lua.policyIndex(policy);
    return this.#indexed(await this.#redis.zrevrange(index, 0, limit - 1), (expired) =>
      this.#redis.zrem(index, expired),
    );
  }

  /** Runs that are under way or held. */
  unfinished(): Promise<Run[]> {
    return this.#members(lua.UNFINISHED_RUNS);
  }

  /** Runs that have ended, and wait for a worker to close their backups. */
  unclosed(): Promise<Run[]> {
    return this.#members(lua.UNCLOSED_RUNS);
  }

  async markClosed(id: string): Promise<void> {
    await this.#redis.srem(lua.UNCLOSED_RUNS, id);
  }

  async update(run: Run, work: Work[] = []): Promise<boolean> {
    if (!(await this.#write(run, work, {}))) return false;
    if (isSettled(run.state) && (hasEnded(run.state) || !run.ending)) await this.#onSettled(run);
    if (hasEnded(run.state) && !run.hasBackup) {
      // The write has happened, whatever becomes of this. The policy's next run trims again.
      const trim = (): Promise<void> => this.#trim(run).catch(() => undefined);
      await this.#allowances.enter(run).then(trim, () => undefined);
      setTimeout(trim, COLLECT_WITHIN_MS + 100).unref();
    }
    return true;
  }

  /** Takes in an ended run from a backup store. Nobody sees it until all its entries are there. */
  async recall(run: Run, entries: Entry[]): Promise<void> {
    const { id, step } = run;
    await this.#redis.multi().hset(lua.runKey(id, "run"), { step }).pexpire(lua.runKey(id, "run"), RETENTION_MS).exec();
    await this.putEntries({ runId: id, step, stage: "discover" }, entries);
    await this.#write({ ...run, revision: 0 }, [], {});
    if (!run.hasBackup) await this.#allowances.enter(run);
  }

  /** A run whose backup has given way stays on record like any other without one. */
  async outliveBackup(id: string): Promise<void> {
    const kept = await this.get(id);
    if (!kept) return;
    const run = { ...kept, hasBackup: false, isUnclosed: false, revision: kept.revision + 1 };
    if (await this.#write(run, [], {})) await this.#allowances.enter(run);
  }

  /** Keeps a run that 0.1.0 stored until it is removed. */
  async keep({ id, policy }: Run): Promise<void> {
    await lua.keepRun(this.#redis, [...lua.runKeys(id), ...lua.indexKeys(policy.name)]);
  }

  async remove(id: string): Promise<void> {
    const run = await this.get(id);
    if (run) await this.#remove(id, run);
  }

  changed(_: string, ms: number): Promise<void> {
    return sleep(Math.min(ms, POLL_MS));
  }

  async pending(runId: string): Promise<Task[]> {
    const { step = 0, stage } = (await this.get(runId)) ?? {};
    if (!stage) return [];
    const indexes = await lua.pendingTasks(this.#redis, lua.runKeys(runId), [step]);
    return (indexes ?? []).map((index) => ({ runId, step, index: Number(index), stage }));
  }

  async begin({ runId, step, index }: Task): Promise<{ work: Work; attempt: number } | undefined> {
    const begun = await lua.beginTask(this.#redis, lua.runKeys(runId), [step, index]);
    return begun ? { work: JSON.parse(begun[0]), attempt: begun[1] } : undefined;
  }

  async release({ runId, step, index }: Task, attempt: number): Promise<void> {
    await lua.releaseTask(this.#redis, lua.runKeys(runId), [step, index, attempt]);
  }

  async complete({ runId, step, index }: Task): Promise<number | undefined> {
    return (await lua.completeTask(this.#redis, lua.runKeys(runId), [step, index])) ?? undefined;
  }

  async dropWaiting({ runId, step }: Step): Promise<number | undefined> {
    return (await lua.dropWaiting(this.#redis, lua.runKeys(runId), [step])) ?? undefined;
  }

  async putEntries(
    { runId, step, stage }: Step & { stage: Stage },
    entries: Entry[],
    dropped: string[] = [],
  ): Promise<void> {
    const write = async <T>(items: T[], pairOf: (item: T) => string[]): Promise<void> => {
      for (let from = 0; from < items.length; from += ENTRIES_PER_SCRIPT) {
        const pairs = items.slice(from, from + ENTRIES_PER_SCRIPT).flatMap(pairOf);
        await lua.putEntries(this.#redis, lua.runKeys(runId), [step, REFUSED_CHANGES, stage, ...pairs]);
      }
    };
    await write(entries, ({ outcome, ...rest }) => [rest.uid, JSON.stringify({ outcome, ...rest })]);
    await write(dropped, (uid) => [uid, ""]);
  }

  async entries(id: string, uids?: string[]): Promise<Entry[]> {
    const hash = lua.runKey(id, "entries");
    const stored = uids ? await this.#fields(hash, uids) : await this.#redis.hvals(hash);
    return stored.flatMap((json) => (json ? upgradeEntry(JSON.parse(json)) : []));
  }

  async counts(id: string): Promise<Counts> {
    const stored = await this.#fields(lua.runKey(id, "counts"), ALL_OUTCOMES);
    const counts = noCounts();
    for (const [index, outcome] of ALL_OUTCOMES.entries()) if (stored[index]) counts[outcome] = Number(stored[index]);
    return counts;
  }

  async putData<Name extends keyof RunData>({ runId, step }: Task, name: Name, value: RunData[Name]): Promise<void> {
    await lua.putData(this.#redis, lua.runKeys(runId), [step, name, JSON.stringify(value)]);
  }

  async data<Name extends keyof RunData>(id: string, names: Name[]): Promise<(RunData[Name] | undefined)[]> {
    return (await this.#fields(lua.runKey(id, "data"), names)).map((json) => (json ? JSON.parse(json) : undefined));
  }

  async firstTime(name: string, ms: number): Promise<boolean> {
    return (await this.#redis.set(key("once", name), 1, "PX", Math.ceil(ms), "NX")) === "OK";
  }

  async hasHappened(name: string): Promise<boolean> {
    return (await this.#redis.exists(key("once", name))) === 1;
  }

  async #write(run: Run, work: Work[], data: Partial<RunData>): Promise<boolean> {
    const keys = [...lua.runKeys(run.id), ...lua.indexKeys(run.policy.name)];
    const pairs = Object.entries(data).flatMap(([name, value]) => [name, JSON.stringify(value)]);
    const standing = hasEnded(run.state)
      ? ["ended", run.hasBackup && "kept", run.isUnclosed && "unclosed"].filter(Boolean).join()
      : "";
    const head = [run.revision, run.step, JSON.stringify(run), run.id, run.requestedAt, standing];
    const args = [...head, pairs.length / 2, ...pairs, ...work.map((piece) => JSON.stringify(piece))];
    return (await lua.writeRun(this.#redis, keys, args)) === 1;
  }

  async #stored(id: string): Promise<StoredRun | undefined> {
    const json = await this.#redis.hget(lua.runKey(id, "run"), "json");
    return json ? JSON.parse(json) : undefined;
  }

  async #fields(hash: string, names: string[]): Promise<(string | null)[]> {
    // As one array: a large plan's UIDs, spread as arguments, would overflow the stack.
    return names.length === 0 ? [] : ((await this.#redis.call("HMGET", [hash, ...names])) as (string | null)[]);
  }

  /** The runs of these ids. Those that have expired are taken out of their index. */
  async #indexed(ids: string[], unlist: (expired: string[]) => Promise<unknown>): Promise<Run[]> {
    const stored = await Promise.all(ids.map((id) => this.#stored(id)));
    const expired = ids.filter((_, index) => !stored[index]);
    if (expired.length > 0) await unlist(expired);
    return readable(stored);
  }

  async #members(set: string): Promise<Run[]> {
    return this.#indexed(await this.#redis.smembers(set), (expired) => this.#redis.srem(set, expired));
  }

  /** `like` stands in for a run that has expired already. */
  async #remove(id: string, like: Run): Promise<void> {
    const stored = await this.#stored(id);
    const run = stored && isReadable(stored) ? upgradeRun(stored) : like;
    await lua.removeRun(this.#redis, [...lua.runKeys(id), ...lua.indexKeys(run.policy.name)], [id]);
    await Promise.all([run, like].map((each) => this.#allowances.leave(id, each)));
  }

  async #trim(run: Run): Promise<void> {
    const ids = await this.#allowances.surplus(run);
    await Promise.all(ids.map((id) => this.#remove(id, run)));
    if (ids.length > 0) await this.#trim(run);
  }
}

/** In the middle of an upgrade, or after a rollback, a newer kubesweep's runs are left to it. */
function readable(runs: (StoredRun | undefined)[]): Run[] {
  return runs.flatMap((run) => (run && isReadable(run) ? upgradeRun(run) : []));
}
