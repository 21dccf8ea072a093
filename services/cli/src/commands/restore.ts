import { refText } from "@kubesweep/graph";
import { plural } from "@kubesweep/policy";
import type { Restoration } from "@kubesweep/run";
import { confirm } from "../consent.ts";
import { EXIT } from "../exit-codes.ts";
import type { RunFlags } from "../flags.ts";
import { printJson } from "../print/json.ts";
import { printHeading } from "../print/report.ts";
import { printLines, printTable, say } from "../print/text.ts";
import { onlyContext, openSession } from "../session.ts";

export async function restore(id: string, objects: string[], flags: RunFlags): Promise<void> {
  const { runs } = await openSession(flags);
  const options = { objects, context: onlyContext(flags) };
  const asks = !flags.yes && !flags.dryRun;
  let result = await runs.restore(id, { ...options, dryRun: asks || flags.dryRun });
  printHeading(result);
  if (asks && result.counts.planned > 0) {
    if (process.stderr.isTTY) printObjects(process.stderr, result);
    const consent = await confirm(`Restore ${plural(result.counts.planned, "object")}?`);
    if (consent) result = await runs.restore(id, options);
    else process.exitCode = EXIT.stopped;
    if (consent === undefined) say("There is no terminal to ask on. Pass --yes to restore, or --dry-run to only plan.");
  }

  const { planned, restored, exists, failed } = result.counts;
  if (flags.output === "json") await printJson(result);
  else if (flags.output === "name")
    printLines(result.objects.filter(({ outcome }) => outcome === "restored" || outcome === "planned").map(refText));
  else if (!(asks && planned > 0 && process.stderr.isTTY)) printObjects(process.stdout, result);
  const others = [exists > 0 && `${exists} already there`, failed > 0 && `${failed} failed`].filter(Boolean).join(", ");
  say(
    `${planned > 0 ? `Nothing was restored; ${plural(planned, "object")} planned` : `Restored ${plural(restored, "object")}`}${others && ` (${others})`}.`,
  );
  if (restored > 0) say("No policy takes them for a day: they are marked kubesweep.dev/keep-until.");
  if (result.damaged > 0)
    say(`error: The backup is damaged in ${plural(result.damaged, "part")}, whose objects can't be restored.`, "red");
  if (failed + result.damaged > 0) process.exitCode = EXIT.failed;
}

function printObjects(stream: NodeJS.WriteStream, { objects, counts }: Restoration): void {
  const rows = objects.map(({ namespace = "", kind, name, outcome, message }) => ({
    cells: [namespace, `${kind}/${name}`, outcome === "planned" ? "restore" : outcome, message],
    style: outcome === "failed" ? ("red" as const) : undefined,
  }));
  printTable(stream, ["NAMESPACE", "OBJECT", counts.planned > 0 ? "PLAN" : "RESULT", "NOTE"], rows);
  if (rows.length > 0) say();
}
