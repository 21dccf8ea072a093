// Writes the library's types into dist. They import nothing, so a user needs neither our workspaces nor zod.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { tsImport } from "tsx/esm/api";

const root = fileURLToPath(new URL("..", import.meta.url));
const ENTRY = "services/cli/src/library.ts";
/** Every file that declares a type which the entry mentions. The install test fails if one is missing. */
const PARTS = [
  "packages/graph/src/ref.ts",
  "packages/plan/src/outcome.ts",
  "packages/run/src/model/report.ts",
  "packages/run/src/model/runs.ts",
  "packages/run/src/model/answers.ts",
  "packages/policy/src/text.ts",
  "packages/policy/src/input-error.ts",
  "services/cli/src/local-settings.ts",
];

function declarationsOf(files) {
  const outDir = mkdtempSync(join(tmpdir(), "kubesweep-types-"));
  const alone = ["--ignoreConfig", "--noCheck", "--noResolve", "--declaration", "--emitDeclarationOnly"];
  try {
    const tsc = join(root, "node_modules/typescript/bin/tsc");
    execFileSync(process.execPath, [tsc, ...alone, "--rootDir", ".", "--outDir", outDir, ...files], {
      cwd: root,
      stdio: "inherit",
    });
    return files.map((file) => readFileSync(join(outDir, file.replace(/\.ts$/, ".d.ts")), "utf8"));
  } finally {
    rmSync(outDir, { recursive: true });
  }
}

/** A JSON Schema as a type, with its descriptions as comments. It knows only what the policy's schema uses. */
function typeOf(schema, indent = "") {
  const literals = schema.enum ?? ("const" in schema && [schema.const]);
  if (literals) return literals.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.type === "array") return `Array<${typeOf(schema.items, indent)}>`;
  if (schema.type !== "object") return schema.type === "integer" ? "number" : (schema.type ?? "unknown");
  const inner = `${indent}    `;
  const fields = Object.entries(schema.properties).flatMap(([name, field]) => [
    ...(field.description ? [`/** ${field.description} */`] : []),
    `${name}${schema.required?.includes(name) ? "" : "?"}: ${typeOf(field, inner)};`,
  ]);
  if (schema.additionalProperties) fields.push("[field: string]: unknown;");
  return `{\n${fields.map((line) => `${inner}${line}\n`).join("")}${indent}}`;
}

const { documentSchema, specSchema } = await tsImport("../packages/policy/src/schema.ts", import.meta.url);
const [spec, document] = [specSchema, documentSchema].map((schema) => schema.toJSONSchema({ io: "input" }));
document.properties.spec = { type: "PolicySpec" };
const policy = `export type PolicySpec = ${typeOf(spec)};
/** A whole document, or only its \`spec\`. */
export type PolicyInput = PolicySpec | ${typeOf(document)};
`;

// The parts become one module, which the package's `exports` hide, and the entry takes all its names from there.
const [entry, ...parts] = declarationsOf([ENTRY, ...PARTS]);
writeFileSync(join(root, "dist/library-parts.d.ts"), parts.join("").replace(/^import .*\n/gm, "") + policy);
writeFileSync(join(root, "dist/library.d.ts"), entry.replace(/ from ".*";$/gm, ' from "./library-parts.js";'));
