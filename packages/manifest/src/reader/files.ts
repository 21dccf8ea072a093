import { type BigIntStats, createReadStream, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { InputError, LIMITS } from "@kubesweep/policy/syntax";

/** Kustomize's file needs no extension. It is read so that its folder is never mistaken for rendered output. */
const READ_IN_FOLDERS = /\.(ya?ml|json)$|^Kustomization$/i;
const STANDARD_INPUT = "-";
const CAUSES: Record<string, string> = {
  ENOENT: "no such file or folder; check the path, and its target if it is a link",
  EACCES: "permission denied",
  ELOOP: "its symbolic links form a loop",
};

/** A pipe has no size until it has been read. */
interface Input {
  path: string;
  size?: number;
}

/** The text of each file, of each YAML or JSON file under each folder, and of standard input for `-`, once each. */
export async function* readTexts(paths: string[]): AsyncGenerator<{ text: string; source: string }> {
  const seen = new Set<string>();
  const inputs: Input[] = [...new Set(paths)].flatMap((path) =>
    path === STANDARD_INPUT ? [{ path }] : find(path, seen),
  );
  let total = 0;
  const count = (bytes: number): void => {
    total += bytes;
    checkSize(total);
  };
  for (const input of inputs) count(input.size ?? 0);
  for (const input of inputs) {
    yield { text: await readText(input, count), source: input.path === STANDARD_INPUT ? "standard input" : input.path };
  }
}

export function checkSize(bytes: number): void {
  if (bytes <= LIMITS.manifestBytes) return;
  throw new InputError(`the input is over the limit of ${LIMITS.manifestBytes / 2 ** 20} MB; pass less at a time`);
}

/** `seen` holds inodes, so that a link back to a parent folder ends and a linked file is read once. */
function find(path: string, seen: Set<string>, nameInFolder?: string): Input[] {
  try {
    const stats = statSync(path, { bigint: true });
    if (!stats.isDirectory() && nameInFolder !== undefined) {
      if (!READ_IN_FOLDERS.test(nameInFolder)) return [];
      if (!stats.isFile()) throw new InputError(`cannot read ${path}: it is not a regular file; move it out`);
    }
    if (isRepeat(stats, seen)) return [];
    if (!stats.isDirectory()) return [{ path, size: stats.isFile() ? Number(stats.size) : undefined }];
    return readdirSync(path)
      .sort()
      .flatMap((name) => find(join(path, name), seen, name));
  } catch (error) {
    throw unreadable(path, error);
  }
}

function isRepeat({ dev, ino }: BigIntStats, seen: Set<string>): boolean {
  // Some network file systems number every file 0.
  if (ino === 0n) return false;
  const before = seen.size;
  return seen.add(`${dev}:${ino}`).size === before;
}

async function readText({ path, size }: Input, count: (bytes: number) => void): Promise<string> {
  try {
    return legacyHookDecode(size === undefined ? await readPipe(path, count) : readFileSync(path), "utf-8");
  } catch (error) {
    throw unreadable(path, error);
  }
}

async function readPipe(path: string, count: (bytes: number) => void): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of path === STANDARD_INPUT ? process.stdin : createReadStream(path)) {
    count(chunk.length);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function unreadable(path: string, error: unknown): InputError {
  if (error instanceof InputError) return error;
  if (/^https?:\/\//.test(path)) return new InputError(`cannot read ${path}: download it, or pipe it to -f -`);
  const { code = "", message } = error as NodeJS.ErrnoException;
  return new InputError(`cannot read ${path}: ${CAUSES[code] ?? message}`);
}
