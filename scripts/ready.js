// Installs the dependencies unless those in the lock file are already there, so that a fresh clone needs no first step.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const read = (...path) => JSON.parse(readFileSync(join(root, ...path), "utf8"));

/** Compares versions, not file times: a pull or a checkout touches the lock file without changing what it asks for. */
function isSatisfied([path, { version, link, optional, extraneous }]) {
  // Optional packages are mostly other platforms' binaries.
  if (optional || extraneous || !path.includes("node_modules/")) return true;
  return existsSync(join(root, path, "package.json")) && (link || read(path, "package.json").version === version);
}

if (!Object.entries(read("package-lock.json").packages).every(isSatisfied)) {
  console.error("Installing dependencies with npm ci");
  const { status, error } = spawnSync("npm", ["ci", "--include=dev", "--no-audit", "--no-fund"], {
    cwd: root,
    stdio: "inherit",
  });
  if (error) console.error(`Could not run npm: ${error.message}`);
  process.exitCode = status ?? 1;
}
