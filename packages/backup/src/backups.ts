import type { KubeObject, Resource } from "@kubesweep/kube";
import { BackupError } from "./error.ts";
import type { BackupKey } from "./key.ts";
import { seal, unseal } from "./seal.ts";
import { RETENTION_MS, type StoredBackup, type Vault } from "./vault.ts";

export interface SavedObject {
  object: KubeObject;
  /** Why it was garbage. */
  message: string;
  /** It went with another object. */
  cascaded?: boolean;
}

/** A chunk explains itself, because a backup can outlive the record of its run. */
export interface Chunk {
  run: { cluster?: { name: string; server: string }; as?: string; requestedBy: string; policy: string };
  savedAt: number;
  resource: Resource;
  objects: SavedObject[];
}

/** A run that ended `unsaved` never got to its first delete. */
export type RunStanding = "under way" | "unsaved" | "ended";

export interface BackupOptions {
  vault: Vault;
  /** Of the runs on record, by id. */
  standings(): Promise<Map<string, RunStanding>>;
  /** Called when a key is first needed. */
  key(): Promise<BackupKey>;
  limitBytes: number;
}

export class Backups {
  readonly #options: BackupOptions;
  #key: BackupKey | undefined;

  constructor(options: BackupOptions) {
    this.#options = options;
  }

  async save(runId: string, content: Omit<Chunk, "savedAt">): Promise<void> {
    const sealed = await seal({ ...content, savedAt: Date.now() }, await this.#loadKey(), runId);
    await this.#admit(runId, sealed.length);
    await this.#options.vault.append(runId, sealed);
  }

  /** A later chunk may hold a later version of an object. A damaged one is undefined, and costs only its own objects. */
  async *read(runId: string): AsyncGenerator<{ index: number; chunk?: Chunk }> {
    let index = 0;
    for await (const sealed of this.#options.vault.chunks(runId))
      yield { index: index++, chunk: await unseal<Chunk>(sealed, await this.#loadKey(), runId) };
  }

  /**
   * Drops finished runs' backups, oldest first, until all fit. It is for a run whose plan is saved whole: one that
   * proves too large half-way must not have cost the others their way back.
   */
  async makeRoom(runId: string): Promise<void> {
    const { excess, spare } = await this.#survey(runId, 0);
    let left = excess;
    for (const backup of spare) {
      if (left <= 0) break;
      await this.#options.vault.remove(backup.runId);
      left -= backup.bytes;
    }
  }

  /** Newest first. Drops those that have expired. */
  async list(): Promise<StoredBackup[]> {
    const { vault } = this.#options;
    const all = (await vault.list()).sort((a, b) => b.savedAt - a.savedAt);
    const isExpired = ({ savedAt }: StoredBackup): boolean => savedAt < Date.now() - RETENTION_MS;
    await Promise.all(all.filter(isExpired).map(({ runId }) => vault.remove(runId)));
    return all.filter((backup) => !isExpired(backup));
  }

  async #loadKey(): Promise<BackupKey> {
    this.#key ??= await this.#options.key();
    return this.#key;
  }

  async #admit(runId: string, bytes: number): Promise<void> {
    const { excess, spare } = await this.#survey(runId, bytes);
    if (excess <= sizeOf(spare)) return;
    const limit = +(this.#options.limitBytes / 2 ** 20).toPrecision(4);
    throw new BackupError(
      `This run's backup would pass the limit of ${limit} MiB, and nothing is deleted unsaved. Narrow the run, raise --backup-limit, or pass --no-backup.`,
    );
  }

  /**
   * How far `bytes` more would pass the limit, and if at all, the finished runs' backups, oldest first.
   * On the way it drops what was left by runs that ended before their first delete, which is of no use to anyone.
   */
  async #survey(runId: string, bytes: number): Promise<{ excess: number; spare: StoredBackup[] }> {
    const { vault, standings, limitBytes } = this.#options;
    const stored = await this.list();
    let excess = sizeOf(stored) + bytes - limitBytes;
    const spare: StoredBackup[] = [];
    if (excess <= 0) return { excess, spare };
    const runs = await standings();
    for (const backup of stored.reverse()) {
      const standing = runs.get(backup.runId);
      if (backup.runId === runId || standing === "under way") continue;
      if (standing === "unsaved") {
        await vault.remove(backup.runId);
        excess -= backup.bytes;
      } else spare.push(backup);
    }
    return { excess, spare };
  }
}

function sizeOf(backups: StoredBackup[]): number {
  return backups.reduce((sum, { bytes }) => sum + bytes, 0);
}
