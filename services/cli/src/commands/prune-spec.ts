import { buildPruneSpec, formatPruneSpec, readManifest } from "@kubesweep/manifest";
import { say } from "../print/text.ts";

export async function printPruneSpec(flags: { filename: string[]; addon?: string; selector?: string }): Promise<void> {
  const { spec, warnings } = buildPruneSpec(await readManifest(flags.filename), flags);
  for (const warning of warnings) say(`Warning: ${warning}`, "yellow");
  process.stdout.write(formatPruneSpec(spec));
}
