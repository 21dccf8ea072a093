// Writes the licences of the packages that are bundled into dist, where they have no folder of their own to carry them.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const manifestOf = (folder) => JSON.parse(readFileSync(join(root, folder, "package.json"), "utf8"));

const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: ["services/cli/src/main.ts", "services/cli/src/library.ts", "services/api/dashboard/main.tsx"],
  external: Object.keys(manifestOf(".").dependencies),
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  outdir: "dist",
  write: false,
  metafile: true,
});
const bundled = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
const folders = new Set(bundled.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));

/** For a package that has its licence at the head of each source file. */
function headersIn(folder) {
  const sources = bundled.filter((path) => path.startsWith(`${folder}/`));
  const headerOf = (path) => /^\/\/ Copyright.*\n(\/\/.*\n)*/m.exec(readFileSync(join(root, path), "utf8"))?.[0];
  return [
    ...new Set(
      sources.flatMap(
        (path) =>
          headerOf(path)
            ?.replace(/^\/\/ ?/gm, "")
            .trim() ?? [],
      ),
    ),
  ];
}

function noticeOf(folder) {
  const { name, version, license, author } = manifestOf(folder);
  const texts = readdirSync(join(root, folder))
    .filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
    .map((file) => readFileSync(join(root, folder, file), "utf8").trim());
  if (texts.length === 0) texts.push(...headersIn(folder));
  if (!license && texts.length === 0) throw new Error(`${name} states no licence, so it can't be bundled.`);
  const by = author ? `, by ${author.name ?? author}` : "";
  return [`${name} ${version}${license ? ` (${license})` : ""}${by}`, ...texts].join("\n\n");
}

const notices = ["kubesweep bundles code from these packages.", ...[...folders].sort().map(noticeOf)];
writeFileSync(join(root, "dist/THIRD-PARTY-NOTICES.txt"), `${notices.join(`\n\n${"-".repeat(80)}\n`)}\n`);
