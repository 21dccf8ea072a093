import { mkdir, readdir, readFile, rename, rm, stat, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { DAY_MS, isRunId } from "@kubesweep/backup";
import type { Counts, Entry } from "@kubesweep/plan";
import { jsonLines } from "@kubesweep/policy";
import pMap from "p-map";
import { isReadable, type StoredEntry, type StoredRun, upgradeEntry, upgradeRun } from "../model/formats.ts";
import { hasEnded, noCounts } from "../model/report.ts";
import { surplusRuns } from "../model/retention.ts";
import type { Run } from "../model/run.ts";

export interface RunRecord {
  run: Run;
  counts: Counts;
  /** The process that executed it. */
  pid: number;
}

/** Process ids come round again, at once in a container, so a run under way also touches its record. */
const HEARTBEAT_MS = 5000;
/** With more records than this, they are looked through only now and then. */
const MANY = 500;
const TRIM_EVERY_MS = 3_600_000;
const READS_AT_ONCE = 64;
const SILENT_WHEN_DEAD_MS = 60_000;

/** The local runs that set out to delete, a folder each, for `runs`, `explain` and `restore` in a later process. */
export class History {
  readonly #folder: string;
  readonly #backupDays: number;
  readonly #hasBackup: (id: string) => Promise<boolean>;
  readonly #heartbeats = new Map<string, NodeJS.Timeout>();

  constructor(folder: string, backupDays: number, hasBackup: (id: string) => Promise<boolean>) {
    this.#hasBackup = hasBackup;
    this.#backupDays = backupDays;
    this.#folder = folder;
  }

  /** Without `entries`, those written earlier stay. */
  async write(run: Run, counts: Counts, entries?: Entry[]): Promise<void> {
    const folder = join(this.#folder, run.id);
    this.#beatUntilEnded(run);
    await mkdir(folder, { recursive: true, mode: 0o700 });
    const files = { entries: entries && jsonLines(entries), run: JSON.stringify({ run, counts, pid: process.pid }) };
    for (const [name, content] of Object.entries(files)) {
      if (!content) continue;
      await writeFile(join(folder, "draft"), content, { mode: 0o600 });
      await rename(join(folder, "draft"), join(folder, `${name}.json`));
    }
    if (hasEnded(run.state)) await this.#trim();
  }

  async read(id: string): Promise<RunRecord | undefined> {
    const stored = await this.#load<Omit<RunRecord, "run"> & { run?: StoredRun }>(id, "run");
    if (!stored?.run || !isReadable(stored.run)) return undefined;
    const record = { ...stored, run: upgradeRun(stored.run), counts: { ...noCounts(), ...stored.counts } };
    if (hasEnded(record.run.state) || (await this.#isAlive(record))) return record;
    const message =
      "Its process ended in mid-run. Objects shown as planned may be gone; restore brings back those that are.";
    return { ...record, run: { ...record.run, state: "failed", stop: { reason: "error", message } } };
  }

  async entries(id: string): Promise<Entry[]> {
    return ((await this.#load<StoredEntry[]>(id, "entries")) ?? []).map(upgradeEntry);
  }

  /** Newest first. */
  async list(): Promise<Run[]> {
    const ids = await readdir(this.#folder).catch(() => []);
    const records = await pMap(ids, (id) => this.read(id), { concurrency: READS_AT_ONCE });
    return records.flatMap((record) => record?.run ?? []).sort((a, b) => b.requestedAt - a.requestedAt);
  }

  async remove(id: string): Promise<void> {
    if (isRunId(id)) await rm(join(this.#folder, id), { recursive: true, force: true });
  }

  #beatUntilEnded({ id, state }: Run): void {
    clearInterval(this.#heartbeats.get(id));
    this.#heartbeats.delete(id);
    if (hasEnded(state)) return;
    const touch = () => utimes(join(this.#folder, id, "run.json"), new Date(), new Date()).catch(() => undefined);
    this.#heartbeats.set(id, setInterval(touch, HEARTBEAT_MS).unref());
  }

  async #isAlive({ run, pid }: RunRecord): Promise<boolean> {
    const touchedAt = (await stat(join(this.#folder, run.id, "run.json")).catch(() => undefined))?.mtimeMs ?? 0;
    if (pid === process.pid) return touchedAt > performance.timeOrigin;
    return isRunning(pid) && Date.now() - touchedAt < SILENT_WHEN_DEAD_MS;
  }

  /** A record with a backup goes with that. Its age is for when someone else has removed the backup. */
  async #trim(): Promise<void> {
    const marker = join(this.#folder, ".trimmed");
    if ((await readdir(this.#folder)).length > MANY) {
      if (Date.now() - ((await stat(marker).catch(() => undefined))?.mtimeMs ?? 0) < TRIM_EVERY_MS) return;
      await writeFile(marker, "");
    }
    const runs = await this.list();
    const oldest = Date.now() - (this.#backupDays + 1) * DAY_MS;
    const outlived = runs.filter(
      ({ hasBackup, requestedAt, finishedAt = requestedAt }) => hasBackup && finishedAt < oldest,
    );
    for (const { id } of outlived) if (!(await this.#hasBackup(id))) await this.remove(id);
    for (const { id } of surplusRuns(runs.filter(({ hasBackup }) => !hasBackup))) await this.remove(id);
  }

  async #load<T>(id: string, name: string): Promise<T | undefined> {
    if (!isRunId(id)) return undefined;
    return readFile(join(this.#folder, id, `${name}.json`), "utf8")
      .then(JSON.parse)
      .catch(() => undefined);
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
