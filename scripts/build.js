// Bundles the workspaces into the one package that users install. Usage: node scripts/build.js [folder]
import { readFile, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { buildDashboard } from "./build-dashboard.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const outdir = resolve(process.argv[2] ?? join(root, "dist"));
const { dependencies } = JSON.parse(await readFile(join(root, "package.json"), "utf8"));

await rm(outdir, { recursive: true, force: true });
await buildDashboard(join(outdir, "dashboard"));
await build({
  absWorkingDir: root,
  entryPoints: { kubesweep: "services/cli/src/main.ts", library: "services/cli/src/library.ts" },
  outdir,
  bundle: true,
  // A command loads only its own chunks. What only the services need is installed beside the bundle.
  splitting: true,
  external: Object.keys(dependencies),
  format: "esm",
  platform: "node",
  target: "node20.19",
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  legalComments: "eof",
  // Bundled CommonJS requires Node's own modules.
  banner: { js: 'import{createRequire as requireFrom}from"node:module";const require=requireFrom(import.meta.url);' },
  logLevel: "warning",
});
