import { fileURLToPath } from "node:url";
import { build } from "esbuild";

/** Writes the files that the API serves to browsers. */
export async function buildDashboard(outdir) {
  await build({
    absWorkingDir: fileURLToPath(new URL("../services/api/dashboard", import.meta.url)),
    entryPoints: [
      { in: "main.tsx", out: "dashboard" },
      { in: "styles/index.css", out: "dashboard" },
      "index.html",
      "icon.svg",
    ],
    loader: { ".html": "copy", ".svg": "copy" },
    outdir,
    bundle: true,
    format: "esm",
    minify: true,
    logLevel: "warning",
  });
}
