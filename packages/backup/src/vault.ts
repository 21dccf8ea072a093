export const RETENTION_MS = 7 * 24 * 3_600_000;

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

/** Run ids come from users too, and name files. */
export function isRunId(text: string): boolean {
  return /^[a-z0-9-]{1,64}$/.test(text);
}
