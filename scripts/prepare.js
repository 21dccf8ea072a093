// Builds the whole package when npm packs it, installs it from git, or installs this checkout's dependencies.
import { existsSync } from "node:fs";

const { env } = process;
const isGlobal = env.npm_config_global === "true";
const isGitInstall = env._PACOTE_NO_PREPARE_ !== undefined;

if (isGlobal && isGitInstall && env.npm_config_install_links !== "true") {
  console.error("npm would link kubesweep to a clone that it then deletes. Add --install-links to this command.");
  process.exit(1);
}

if (!existsSync(new URL("../node_modules/esbuild", import.meta.url))) {
  if (!isGlobal && ["ci", "install"].includes(env.npm_command)) {
    console.error("kubesweep was not built, because the dev dependencies were left out.");
    process.exit(0);
  }
  // A fresh clone. The install that it needs must not inherit where, and how, the outer command installs.
  for (const name of ["global", "prefix", "install_links", "dry_run"]) delete env[`npm_config_${name}`];
  env.npm_config_ignore_scripts = "true";
  await import("./ready.js");
  if (process.exitCode) process.exit();
}

await import("./build.js");
await import("./build-types.js");
await import("./build-notices.js");
