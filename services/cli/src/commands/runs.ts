import { formatDuration } from "@kubesweep/policy";
import { type Report, restorationOf } from "@kubesweep/run";
import type { OutputFlags, TargetFlags } from "../flags.ts";
import { printJson } from "../print/json.ts";
import { printCaveats, printHeading, printNames, printObjects, printTotals } from "../print/report.ts";
import { printRestored, printRestoredNames, printRestoredTotals } from "../print/restoration.ts";
import { printLines, printTable, say } from "../print/text.ts";
import { openSession } from "../session.ts";

export async function showRuns(id: string | undefined, flags: TargetFlags & OutputFlags): Promise<void> {
  const { runs, again, clusters } = await openSession(flags);
  const found = await (id === undefined ? runs.list() : runs.get(id));
  if (flags.output === "json") return printJson(found);
  if (Array.isArray(found)) return flags.output === "name" ? printLines(found.map((run) => run.id)) : printList(found);
  if (flags.output === "name") return found.restores ? printRestoredNames(restorationOf(found)) : printNames(found);
  say(
    `Run      ${found.id} (${found.state}), ${found.restores ? `restore of ${found.restores.id}` : `policy ${found.policy}`}, for ${found.requestedBy} at ${found.startedAt}`,
  );
  printHeading(found);
  if (found.restores) return printRestore(found);
  printObjects(process.stdout, found, found.objects, flags.output);
  printCaveats(found);
  printTotals(found, again, !clusters);
}

function printRestore(report: Report): void {
  const restoration = restorationOf(report);
  printRestored(process.stdout, restoration);
  printRestoredTotals(restoration);
  if (report.stop) say(report.stop.message, "yellow");
}

function printList(reports: Report[]): void {
  if (reports.length === 0) say("No runs.");
  const rows = reports.map(({ id, startedAt, cluster, policy, state, counts, gaps, requestedBy, restores }) => ({
    cells: [
      id,
      formatDuration(Math.max(0, Date.now() - Date.parse(startedAt))),
      cluster,
      restores ? `restore ${restores.id}` : policy,
      state,
      ...[counts.planned, counts.deleted, counts.kept, counts.failed, gaps.length].map(String),
      requestedBy,
    ],
  }));
  printTable(
    process.stdout,
    ["ID", "AGE", "CLUSTER", "POLICY", "STATE", "PLANNED", "DELETED", "KEPT", "FAILED", "GAPS", "FOR"],
    rows,
  );
}
