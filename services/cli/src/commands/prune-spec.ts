// Not through the package's index, which would load the schema and its library.
import { readManifest } from "@kubesweep/policy/manifest";
import { buildPruneSpec, formatPruneSpec } from "@kubesweep/policy/prune-spec";
import { say } from "../print/text.ts";

export async function printPruneSpec(flags: { filename: string[]; addon?: string; selector?: string }): Promise<void> {
  const { spec, warnings } = buildPruneSpec(await readManifest(flags.filename), flags);
  for (const warning of warnings) say(`Warning: ${warning}`, "yellow");
  process.stdout.write(formatPruneSpec(spec));
}
