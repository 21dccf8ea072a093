import { hkdfSync, randomBytes } from "node:crypto";
import { link, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { BackupError } from "./error.ts";
import { syncFolder } from "./sync-folder.ts";

export interface BackupKey {
  bytes: Buffer;
  /** Tells keys apart, and says nothing of them. */
  id: Buffer;
}

const SHORTEST_SECRET = 16;

/** From `secret` if one is given, or else from a private file that is made on first use. */
export async function loadBackupKey(secret: string | undefined, file: string): Promise<BackupKey> {
  const text = (secret || (await readOrCreate(file))).trim();
  if (text.length < SHORTEST_SECRET) {
    const source = secret ? "KUBESWEEP_BACKUP_KEY" : file;
    throw new BackupError(`${source} holds fewer than ${SHORTEST_SECRET} characters. Use \`openssl rand -hex 32\`.`);
  }
  const derive = (purpose: string, length: number): Buffer =>
    Buffer.from(hkdfSync("sha256", text, "kubesweep", purpose, length));
  return { bytes: derive("backup key", 32), id: derive("backup key id", 8) };
}

async function readOrCreate(file: string): Promise<string> {
  try {
    return await readFile(file, "utf8").catch(async (error: NodeJS.ErrnoException) => {
      if (error.code !== "ENOENT") throw error;
      await create(file);
      return readFile(file, "utf8");
    });
  } catch (error) {
    const cause = (error as Error).message;
    throw new BackupError(
      `Can't keep a backup key in ${file} (${cause}). Set KUBESWEEP_BACKUP_KEY, or pass --no-backup.`,
    );
  }
}

/** Linked into place whole, so that two first uses agree on one key. */
async function create(file: string): Promise<void> {
  const draft = `${file}.${randomBytes(4).toString("hex")}`;
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  try {
    await writeFile(draft, `${randomBytes(32).toString("hex")}\n`, { mode: 0o600, flush: true });
    await link(draft, file);
    await syncFolder(dirname(file));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  } finally {
    await rm(draft, { force: true });
  }
}
