import type { Chunk, EndChunk, ObjectsChunk } from "./chunk.ts";
import { BackupError } from "./error.ts";
import type { BackupKey } from "./key.ts";
import { Room } from "./room.ts";
import { seal, unseal } from "./seal.ts";
import { DAY_MS, DEFAULT_BACKUP_DAYS, type Ledger, type RecordShelf, type StoredBackup, type Vault } from "./vault.ts";

export interface BackupOptions {
  vault: Vault;
  ledger: Ledger;
  /** Set where finished runs' records are kept beside the backups. */
  shelf?: RecordShelf;
  /** Called when a key is first needed. */
  key(): Promise<BackupKey>;
  /** May be infinite. */
  limitBytes: number;
  days?: number;
  /** The ids of the runs that have not ended. */
  underWay(): Promise<Set<string>>;
  /** Called for a backup that has expired, or has given way to another. */
  onDropped(backup: StoredBackup, why: "expired" | "evicted"): Promise<void>;
}

/** A chunk as it was found. Without `chunk` it is damaged, which costs only its own objects. */
export interface Found {
  address: string;
  chunk?: Chunk;
  format: number;
}

/** Every run's backup. Only saving and `expire` remove anything. */
export class Backups {
  readonly #options: BackupOptions;
  readonly #room: Room;
  /** By run id, for backups that are past the default age. */
  readonly #ownDays = new Map<string, number>();
  #key: BackupKey | undefined;

  constructor(options: BackupOptions) {
    this.#options = options;
    this.#room = new Room(options.ledger, options.limitBytes, options.underWay);
  }

  get keepsRecords(): boolean {
    return this.#options.shelf !== undefined;
  }

  /** `holder` is the tenant or the policy whose share of the room it takes. */
  async save(runId: string, holder: string, content: Omit<ObjectsChunk, "savedAt">): Promise<void> {
    const sealed = await this.#seal(runId, content);
    await this.#room.admit(holder, sealed.length);
    await this.#append(runId, holder, sealed);
  }

  /** Ends the backup of a run that has deleted. `recordBytes` is what the run's record takes of the same room. */
  async close(runId: string, holder: string, end: Omit<EndChunk, "savedAt">, recordBytes: number): Promise<void> {
    await this.#append(runId, holder, await this.#seal(runId, end), recordBytes);
  }

  /** Older backups give way only to one that is closed. Returns how many did. */
  async makeRoomFor(runId: string, holder: string): Promise<number> {
    await this.expire();
    const evicted = await this.#room.toEvictFor(runId, holder);
    for (const backup of evicted) await this.#drop(backup, "evicted");
    return evicted.length;
  }

  async discard(runId: string): Promise<void> {
    await this.#options.vault.remove(runId);
    await this.#options.ledger.remove(runId);
  }

  async expire(): Promise<void> {
    const { ledger, days = DEFAULT_BACKUP_DAYS } = this.#options;
    const expired: StoredBackup[] = [];
    for await (const backup of ledger.olderThan(Date.now() - days * DAY_MS)) expired.push(backup);
    for (const backup of expired) if (!(await this.#isKeptLonger(backup))) await this.#drop(backup, "expired");
    await ledger.note?.();
  }

  has(runId: string): Promise<boolean> {
    return this.#options.vault.has(runId);
  }

  list(): Promise<StoredBackup[]> {
    return this.#options.ledger.list();
  }

  /** A later chunk may hold a later version of an object. It throws if no chunk is ours to read and one is another's. */
  async *read(runId: string): AsyncGenerator<Found> {
    let refusal: BackupError | undefined;
    let hasOpened = false;
    for await (const { address, sealed } of this.#options.vault.chunks(runId)) {
      // A damaged byte can make a chunk look like one of another key or format.
      const chunk = await unseal<Chunk>(sealed, await this.#loadKey(), runId).catch((error) => {
        if (!(error instanceof BackupError)) throw error;
        refusal ??= error;
        return undefined;
      });
      hasOpened ||= chunk !== undefined;
      yield { address, chunk, format: sealed[0] ?? 0 };
    }
    if (refusal && !hasOpened) throw refusal;
  }

  async readAt(runId: string, address: string): Promise<Chunk | undefined> {
    const sealed = await this.#options.vault.chunkAt(runId, address);
    return sealed && unseal<Chunk>(sealed, await this.#loadKey(), runId);
  }

  async putRecord(runId: string, part: string, value: unknown): Promise<void> {
    await this.#options.shelf?.putRecord(runId, part, await seal(value, await this.#loadKey(), `${runId}/${part}`));
  }

  /** Undefined if there is none that this key opens. */
  async getRecord<T>(runId: string, part: string): Promise<T | undefined> {
    const sealed = await this.#options.shelf?.getRecord(runId, part);
    return sealed && unseal<T>(sealed, await this.#loadKey(), `${runId}/${part}`).catch(() => undefined);
  }

  /** What is on the shelf, newest first. */
  async shelved(): Promise<StoredBackup[]> {
    return ((await this.#options.shelf?.list()) ?? []).sort((a, b) => b.savedAt - a.savedAt);
  }

  async #seal(runId: string, content: object): Promise<Buffer> {
    return seal({ ...content, savedAt: Date.now(), days: this.#options.days }, await this.#loadKey(), runId);
  }

  /** Leaving out `--backup-days` shortens no backup's life. In a store, one that this key can't open is someone else's. */
  async #isKeptLonger({ runId, savedAt }: StoredBackup): Promise<boolean> {
    if (this.#options.days !== undefined) return false;
    const days = this.#ownDays.get(runId) ?? (await this.#daysOf(runId));
    const isKept = Date.now() - savedAt < days * DAY_MS;
    if (isKept) this.#ownDays.set(runId, days);
    else this.#ownDays.delete(runId);
    return isKept;
  }

  async #daysOf(runId: string): Promise<number> {
    for await (const { sealed } of this.#options.vault.chunks(runId)) {
      const foreign = { days: this.keepsRecords ? Number.POSITIVE_INFINITY : 0 };
      const chunk = await unseal<Chunk>(sealed, await this.#loadKey(), runId).catch(() => foreign);
      if (chunk) return chunk.days ?? 0;
    }
    return 0;
  }

  async #append(runId: string, holder: string, sealed: Buffer, moreBytes = 0): Promise<void> {
    await this.#options.vault.append(runId, sealed);
    await this.#options.ledger.add(runId, holder, sealed.length + moreBytes);
  }

  async #drop(backup: StoredBackup, why: "expired" | "evicted"): Promise<void> {
    await this.discard(backup.runId);
    await this.#options.onDropped(backup, why);
  }

  async #loadKey(): Promise<BackupKey> {
    this.#key ??= await this.#options.key();
    return this.#key;
  }
}
