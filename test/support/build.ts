import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { succeed } from "../testbed/process.ts";
import { type Scratch, scratchFolder } from "../testbed/scratch.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/**
 * Builds `kubesweep.js` and `library.js` into a folder of this run's own, so that runs side by side don't collide.
 * It lies under node_modules, where the bundle finds the packages that it leaves out.
 */
export async function buildProduct(): Promise<Scratch> {
  const cache = join(ROOT, "node_modules", ".cache");
  mkdirSync(cache, { recursive: true });
  const folder = scratchFolder(cache);
  await succeed(process.execPath, ["scripts/build.js", folder.path], { cwd: ROOT, env: process.env });
  return folder;
}
