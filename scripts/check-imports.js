// Refuses an import that points the wrong way, between workspaces or inside one, or that its workspace does not declare.
// Part of `npm run lint`.
import { readdirSync, readFileSync } from "node:fs";
import { builtinModules } from "node:module";
import { dirname, join, relative, sep } from "node:path";

/** A workspace may import only those before it. */
const ORDER = [
  "packages/kube",
  "packages/cel",
  "packages/policy",
  "packages/manifest",
  "packages/graph",
  "packages/plan",
  "packages/backup",
  "packages/run",
  "packages/conditional-ttl",
  "packages/queue",
  "packages/service",
  "services/watcher",
  "services/worker",
  "services/api",
  "services/cli",
];

/** The root's dependencies serve queues and HTTP, of which the workspaces before this one know nothing. */
const FIRST_SERVER = ORDER.indexOf("packages/queue");

const root = process.argv[2] ?? ".";
const manifestOf = (folder) => JSON.parse(readFileSync(join(root, folder, "package.json"), "utf8"));
const { dependencies: serverLibraries } = manifestOf(".");
const names = ORDER.map((folder) => manifestOf(folder).name);

function objection(folder, file, specifier) {
  if (specifier.startsWith(".")) {
    const target = join(dirname(file), specifier);
    return target !== "package.json" && relative(folder, target).startsWith("..") && "leaves its workspace";
  }
  if (builtinModules.includes(specifier.replace(/^node:/, ""))) return false;
  const [name] = /^(@[^/]+\/)?[^/]+/.exec(specifier);
  const position = ORDER.indexOf(folder);
  if (names.indexOf(name) >= position) return "points the wrong way";
  const isDeclared =
    name in (manifestOf(folder).dependencies ?? {}) || (position >= FIRST_SERVER && name in serverLibraries);
  return !isDeclared && "is not a dependency of its workspace";
}

const unlisted = ["packages", "services"]
  .flatMap((parent) => readdirSync(join(root, parent)).map((name) => `${parent}/${name}`))
  .filter((folder) => !ORDER.includes(folder))
  .map((folder) => `${folder} has no place in the order of scripts/check-imports.js`);

const imports = ORDER.flatMap((folder) =>
  readdirSync(join(root, folder, "src"), { recursive: true })
    .filter((name) => name.endsWith(".ts") && !name.endsWith(".test.ts"))
    .map((name) => join(folder, "src", name))
    .flatMap((file) =>
      [...readFileSync(join(root, file), "utf8").matchAll(/(?:\bfrom |^import |\bimport\()"([@\w.][^"\s]*)"/gm)].map(
        ([, specifier]) => ({ folder, file, specifier }),
      ),
    ),
);

const wrong = imports.flatMap(({ folder, file, specifier }) => {
  const why = objection(folder, file, specifier);
  return why ? `${file}: "${specifier}" ${why}` : [];
});

/** In each folder, the files and subfolders must not import each other in a circle, not even for types. */
function circles() {
  const uses = new Map();
  for (const { file, specifier } of imports.filter(({ specifier }) => specifier.startsWith("."))) {
    const [from, to] = [file, join(dirname(file), specifier)].map((path) => path.split(sep));
    const depth = from.findIndex((part, index) => part !== to[index]) + 1;
    const [user, used] = [from, to].map((parts) => join(...parts.slice(0, depth)));
    uses.set(user, (uses.get(user) ?? new Set()).add(used));
  }
  const found = [];
  const done = new Set();
  function visit(part, path) {
    if (path.includes(part)) found.push(`${[...path.slice(path.indexOf(part)), part].join(" imports ")}: a circle`);
    else if (!done.has(part)) for (const used of uses.get(part) ?? []) visit(used, [...path, part]);
    done.add(part);
  }
  for (const part of uses.keys()) visit(part, []);
  return found;
}

for (const problem of [...unlisted, ...wrong, ...circles()]) {
  console.error(problem);
  process.exitCode = 1;
}
