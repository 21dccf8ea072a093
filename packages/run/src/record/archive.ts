import type { Backups } from "@kubesweep/backup";
import type { Counts, Entry } from "@kubesweep/plan";
import pMap from "p-map";
import { isReadable, type StoredRun, upgradeRun } from "../model/formats.ts";
import type { Run } from "../model/run.ts";

export interface Archived {
  run: Run;
  counts: Counts;
}

const READS_AT_ONCE = 16;

/** Finished runs' records in a backup store, where they outlive Redis and a CI job. Without a store it is empty. */
export class Archive {
  readonly #backups: Backups;

  constructor(backups: Backups) {
    this.#backups = backups;
  }

  async put(record: Archived, entries: Entry[]): Promise<void> {
    await this.#backups.putRecord(record.run.id, "entries", entries);
    await this.#backups.putRecord(record.run.id, "run", record);
  }

  async get(id: string): Promise<Archived | undefined> {
    const stored = await this.#backups.getRecord<Omit<Archived, "run"> & { run: StoredRun }>(id, "run");
    return stored && isReadable(stored.run) ? { ...stored, run: upgradeRun(stored.run) } : undefined;
  }

  async entries(id: string): Promise<Entry[]> {
    return (await this.#backups.getRecord<Entry[]>(id, "entries")) ?? [];
  }

  /** The newest, apart from those that the caller has. */
  async newest(limit: number, has: (id: string) => boolean): Promise<Archived[]> {
    const ids = (await this.#backups.shelved()).slice(0, limit).flatMap(({ runId }) => (has(runId) ? [] : runId));
    return (await pMap(ids, (id) => this.get(id), { concurrency: READS_AT_ONCE })).filter(
      (record) => record !== undefined,
    );
  }
}
