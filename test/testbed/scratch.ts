import { spawn } from "node:child_process";
import { mkdtempSync, statfsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

export interface Scratch {
  path: string;
  remove(): Promise<void>;
}

const TMPFS = "/dev/shm";
/** A container's default tmpfs is 64 MB, which etcd's first log file fills. */
const ROOM_NEEDED = 4 * 2 ** 30;

/** The second try is for servers that were still writing as they died. */
const REMOVE_AT_END_OF_INPUT = 'read _; rm -rf "$1" || { sleep 1; rm -rf "$1"; }';

/** A private folder that goes when this process ends, however it ends. */
export function scratchFolder(parent: string = tmpdir()): Scratch {
  const path = mkdtempSync(join(parent, "kubesweep-"));
  const remover = spawn("/bin/sh", ["-c", REMOVE_AT_END_OF_INPUT, "sh", path], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  remover.unref();
  remover.stdin.unref();
  return {
    path,
    async remove() {
      await rm(path, { recursive: true, force: true, maxRetries: 3 });
      remover.stdin.destroy();
    },
  };
}

/** A scratch folder in memory where the system has room for one. */
export function fastScratchFolder(): Scratch {
  try {
    const { bavail, bsize } = statfsSync(TMPFS);
    return bavail * bsize > ROOM_NEEDED ? scratchFolder(TMPFS) : scratchFolder();
  } catch {
    return scratchFolder();
  }
}
