export const DAY_MS = 24 * 3_600_000;
export const DEFAULT_BACKUP_DAYS = 7;

export interface StoredBackup {
  runId: string;
  bytes: number;
  /** When it was last written to. */
  savedAt: number;
}

/** Keeps sealed chunks by run. */
export interface Vault {
  /** Durable when it resolves. */
  append(runId: string, chunk: Buffer): Promise<void>;
  /** In the order of appending. */
  chunks(runId: string): AsyncIterable<{ address: string; sealed: Buffer }>;
  chunkAt(runId: string, address: string): Promise<Buffer | undefined>;
  has(runId: string): Promise<boolean>;
  remove(runId: string): Promise<void>;
}

/** A vault that can say what it holds, and keep a small note beside that. */
export interface ListableVault extends Vault {
  list(): Promise<StoredBackup[]>;
  readNote(): Promise<string | undefined>;
  writeNote(text: string): Promise<void>;
}

/** For a vault that outlives the store of runs. A run's record is a few named parts, and goes with its backup. */
export interface RecordShelf {
  putRecord(runId: string, part: string, sealed: Buffer): Promise<void>;
  getRecord(runId: string, part: string): Promise<Buffer | undefined>;
  list(): Promise<StoredBackup[]>;
}

/** Says who holds how much of the room. Only `list` may cost more as there are more backups. */
export interface Ledger {
  add(runId: string, holder: string, bytes: number): Promise<void>;
  remove(runId: string): Promise<void>;
  total(): Promise<number>;
  bytesOf(runId: string): Promise<number>;
  /** Bytes by holder: all of them, or one. */
  holdings(holder?: string): Promise<Map<string, number>>;
  /** Oldest first: everyone's, or one holder's. */
  olderThan(time: number, holder?: string): AsyncIterable<StoredBackup>;
  list(): Promise<StoredBackup[]>;
  /** Called once what has expired has been dropped. */
  note?(): Promise<void>;
}

/** Run ids come from users too, and name files. */
export function isRunId(text: string): boolean {
  return /^[a-z0-9-]{1,64}$/.test(text);
}
