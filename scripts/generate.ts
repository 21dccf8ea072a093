// Writes the files under deploy/ that follow from the zod schemas. Usage: npm run generate -- [folder]
import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { conditionalTtlCrd } from "@kubesweep/conditional-ttl";
import { documentSchema, policyCrds } from "@kubesweep/policy";
import { dump } from "js-yaml";
import * as z from "zod";

const NOTICE = "Written by `npm run generate`. Don't edit it.";
const root = fileURLToPath(new URL("..", import.meta.url));
const folder = resolve(process.argv[2] ?? join(root, "deploy"));

/** As Biome would leave it, so that the lint passes on what was just generated. */
function write(path: string, input: string): void {
  const biome = join(root, "node_modules/.bin/biome");
  writeFileSync(path, execFileSync(biome, ["format", `--stdin-file-path=${basename(path)}`], { cwd: root, input }));
}

const crds = join(folder, "chart", "crds");
rmSync(crds, { recursive: true, force: true });
mkdirSync(crds, { recursive: true });
for (const crd of [...policyCrds(), conditionalTtlCrd()] as { metadata: { name: string } }[]) {
  write(join(crds, `${crd.metadata.name}.yaml`), `# ${NOTICE}\n${dump(crd, { noRefs: true, lineWidth: 120 })}`);
}

// Draft 7 is the newest that every editor reads.
const schema = {
  $comment: NOTICE,
  title: "A kubesweep policy",
  ...z.toJSONSchema(documentSchema, { io: "input", target: "draft-7" }),
};
write(join(folder, "policy.schema.json"), JSON.stringify(schema, null, 2));
