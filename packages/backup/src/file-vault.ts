import { type FileHandle, mkdir, open, readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { BackupError } from "./error.ts";
import { syncFolder } from "./sync-folder.ts";
import { isRunId, type ListableVault, type StoredBackup } from "./vault.ts";

const EXTENSION = ".kubesweep-backup";
const NOTE = ".count";
const LENGTH_BYTES = 4;

/** A file a run: chunks, each behind its length. A chunk cut short by a crash was never relied on, and is skipped. */
export class FileVault implements ListableVault {
  readonly #folder: string;
  #lastWrite: Promise<unknown> = Promise.resolve();

  constructor(folder: string) {
    this.#folder = folder;
  }

  append(runId: string, chunk: Buffer): Promise<void> {
    const write = this.#lastWrite.then(() => this.#write(runId, chunk)).catch((error) => this.#refuse(error));
    this.#lastWrite = write.catch(() => undefined);
    return write;
  }

  async *chunks(runId: string): AsyncGenerator<{ address: string; sealed: Buffer }> {
    const file = isRunId(runId)
      ? await open(this.#pathOf(runId)).catch((error) => this.#unlessAbsent(error))
      : undefined;
    if (!file) return;
    try {
      const { size } = await file.stat();
      for (let position = 0; position + LENGTH_BYTES <= size; ) {
        const length = (await readAt(file, position, LENGTH_BYTES)).readUInt32BE();
        // After a power cut, a file may end in zeros.
        if (length === 0) break;
        position += LENGTH_BYTES + length;
        if (position <= size)
          yield { address: `${position - length}+${length}`, sealed: await readAt(file, position - length, length) };
      }
    } finally {
      await file.close();
    }
  }

  async chunkAt(runId: string, address: string): Promise<Buffer | undefined> {
    const [position = 0, length = 0] = address.split("+").map(Number);
    const file = await open(this.#pathOf(runId)).catch((error) => this.#unlessAbsent(error));
    return file && readAt(file, position, length).finally(() => file.close());
  }

  async has(runId: string): Promise<boolean> {
    return isRunId(runId) && (await stat(this.#pathOf(runId)).catch(() => undefined)) !== undefined;
  }

  readNote(): Promise<string | undefined> {
    return readFile(join(this.#folder, NOTE), "utf8").catch(() => undefined);
  }

  async writeNote(text: string): Promise<void> {
    await writeFile(join(this.#folder, NOTE), text).catch((error) => this.#refuse(error));
  }

  async list(): Promise<StoredBackup[]> {
    const names = (await readdir(this.#folder).catch((error) => this.#unlessAbsent(error))) ?? [];
    const found = await Promise.all(
      names
        .filter((name) => name.endsWith(EXTENSION))
        .map(async (name) => {
          const stats = await stat(join(this.#folder, name)).catch((error) => this.#unlessAbsent(error));
          return stats ? [{ runId: basename(name, EXTENSION), bytes: stats.size, savedAt: stats.mtimeMs }] : [];
        }),
    );
    return found.flat();
  }

  async remove(runId: string): Promise<void> {
    await rm(this.#pathOf(runId), { force: true }).catch((error) => this.#refuse(error));
  }

  async #write(runId: string, chunk: Buffer): Promise<void> {
    await mkdir(this.#folder, { recursive: true, mode: 0o700 });
    const file = await open(this.#pathOf(runId), "a", 0o600);
    const { size } = await file.stat();
    try {
      const length = Buffer.alloc(LENGTH_BYTES);
      length.writeUInt32BE(chunk.length);
      await file.appendFile(length);
      await file.appendFile(chunk);
      await file.datasync();
    } catch (error) {
      await (size > 0 ? file.truncate(size) : rm(this.#pathOf(runId)));
      throw error;
    } finally {
      await file.close();
    }
    if (size === 0) await syncFolder(this.#folder);
  }

  #pathOf(runId: string): string {
    return join(this.#folder, runId + EXTENSION);
  }

  #unlessAbsent(error: NodeJS.ErrnoException): undefined {
    return error.code === "ENOENT" || error.code === "ENOTDIR" ? undefined : this.#refuse(error);
  }

  #refuse(error: Error): never {
    throw new BackupError(
      `Can't keep backups in ${this.#folder} (${error.message}), and nothing is deleted unsaved. Free some space, choose another --backup-dir, or pass --no-backup.`,
    );
  }
}

async function readAt(file: FileHandle, position: number, length: number): Promise<Buffer> {
  return (await file.read(Buffer.alloc(length), 0, length, position)).buffer;
}
