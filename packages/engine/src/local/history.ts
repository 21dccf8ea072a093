import { mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Counts, hasEnded } from "../run/report.ts";
import { type Entry, RUN_FORMAT, type Run } from "../run/run.ts";
import { surplusRuns } from "../run/store.ts";
import { isRunId } from "./folders.ts";

export interface RunRecord {
  run: Run;
  counts: Counts;
  /** The process that executed it. */
  pid: number;
}

/** The local runs that set out to delete, a folder each, for `runs`, `explain` and `restore` in a later process. */
export class History {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  async write(run: Run, counts: Counts, entries: Entry[]): Promise<void> {
    const folder = join(this.#folder, run.id);
    await mkdir(folder, { recursive: true, mode: 0o700 });
    for (const [name, value] of Object.entries({ entries, run: { run, counts, pid: process.pid } })) {
      await writeFile(join(folder, "draft"), JSON.stringify(value), { mode: 0o600 });
      await rename(join(folder, "draft"), join(folder, `${name}.json`));
    }
    if (hasEnded(run.state)) await this.#trim(run.policy.name);
  }

  async read(id: string): Promise<RunRecord | undefined> {
    const record = await this.#load<RunRecord>(id, "run");
    if (record?.run.format !== RUN_FORMAT) return undefined;
    if (hasEnded(record.run.state) || isRunning(record.pid)) return record;
    const message =
      "Its process ended in mid-run. Objects shown as planned may be gone; restore brings back those that are.";
    return { ...record, run: { ...record.run, state: "failed", stop: { reason: "error", message } } };
  }

  async entries(id: string): Promise<Entry[]> {
    return (await this.#load<Entry[]>(id, "entries")) ?? [];
  }

  /** Newest first. */
  async list(): Promise<Run[]> {
    const ids = await readdir(this.#folder).catch(() => []);
    const records = await Promise.all(ids.map((id) => this.read(id)));
    return records.flatMap((record) => record?.run ?? []).sort((a, b) => b.requestedAt - a.requestedAt);
  }

  async remove(id: string): Promise<void> {
    if (isRunId(id)) await rm(join(this.#folder, id), { recursive: true, force: true });
  }

  async #trim(policy: string): Promise<void> {
    await Promise.all(surplusRuns(await this.list(), policy).map(({ id }) => this.remove(id)));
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
