import type { KubeObject, Resource } from "@kubesweep/kube";
import { StopError } from "../run/errors.ts";
import { hasEnded } from "../run/report.ts";
import type { Run } from "../run/run.ts";
import { RETENTION_MS, type RunStore } from "../run/store.ts";
import type { BackupKey } from "./key.ts";
import { seal, unseal } from "./seal.ts";

export interface StoredBackup {
  runId: string;
  bytes: number;
  savedAt: number;
}

/** Keeps sealed chunks by run. */
export interface Vault {
  /** Durable when it resolves. */
  append(runId: string, chunk: Buffer): Promise<void>;
  /** In the order of appending. */
  chunks(runId: string): AsyncIterable<Buffer>;
  list(): Promise<StoredBackup[]>;
  remove(runId: string): Promise<void>;
}

export interface SavedObject {
  object: KubeObject;
  /** Why it was garbage. */
  message: string;
}

/** A chunk explains itself, because a backup can outlive the record of its run. */
export interface Chunk {
  run: Pick<Run, "cluster" | "as" | "requestedBy"> & { policy: string };
  savedAt: number;
  resource: Resource;
  objects: SavedObject[];
}

export interface BackupOptions {
  vault: Vault;
  store: RunStore;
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

  async save(run: Run, resource: Resource, objects: SavedObject[]): Promise<void> {
    if (objects.length === 0) return;
    const { cluster, as, requestedBy, policy } = run;
    const chunk: Chunk = {
      run: { cluster, as, requestedBy, policy: policy.name },
      savedAt: Date.now(),
      resource,
      objects,
    };
    const sealed = await seal(chunk, await this.#loadKey(), run.id);
    await this.#makeRoom(run.id, sealed.length);
    await this.#options.vault.append(run.id, sealed);
  }

  /** A later chunk may hold a later version of an object. */
  async *read(runId: string): AsyncGenerator<Chunk> {
    for await (const sealed of this.#options.vault.chunks(runId))
      yield unseal<Chunk>(sealed, await this.#loadKey(), runId);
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

  /** Finished runs' backups go, oldest first, but only if that makes enough room. */
  async #makeRoom(runId: string, bytes: number): Promise<void> {
    const { vault, store, limitBytes } = this.#options;
    const stored = await this.list();
    let excess = stored.reduce((sum, backup) => sum + backup.bytes, bytes) - limitBytes;
    const evicted: string[] = [];
    for (const backup of stored.reverse()) {
      if (excess <= 0) break;
      if (backup.runId === runId || !hasEnded((await store.get(backup.runId))?.state ?? "done")) continue;
      evicted.push(backup.runId);
      excess -= backup.bytes;
    }
    if (excess > 0) {
      throw new StopError(
        "backup",
        `This run's backup would pass the limit of ${+(limitBytes / 2 ** 20).toPrecision(4)} MiB, and nothing is deleted unsaved. Narrow the run, raise --backup-limit, or pass --no-backup.`,
      );
    }
    await Promise.all(evicted.map((id) => vault.remove(id)));
  }
}
