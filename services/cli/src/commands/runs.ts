import { formatDuration } from "@kubesweep/policy";
import type { Report } from "@kubesweep/run";
import type { OutputFlags, TargetFlags } from "../flags.ts";
import { printJson } from "../print/json.ts";
import { printCaveats, printHeading, printNames, printObjects, printTotals } from "../print/report.ts";
import { printLines, printTable, say } from "../print/text.ts";
import { openSession } from "../session.ts";

export async function showRuns(id: string | undefined, flags: TargetFlags & OutputFlags): Promise<void> {
  const { runs, again, clusters } = await openSession(flags);
  const found = await (id === undefined ? runs.list() : runs.get(id));
  if (flags.output === "json") return printJson(found);
  if (Array.isArray(found)) return flags.output === "name" ? printLines(found.map((run) => run.id)) : printList(found);
  if (flags.output === "name") return printNames(found);
  say(`Run      ${found.id} (${found.state}), policy ${found.policy}, for ${found.requestedBy} at ${found.startedAt}`);
  printHeading(found);
  printObjects(process.stdout, found, found.objects, flags.output);
  printCaveats(found);
  printTotals(found, again, !clusters);
}

function printList(reports: Report[]): void {
  if (reports.length === 0) say("No runs.");
  const rows = reports.map(({ id, startedAt, cluster, policy, state, counts, gaps, requestedBy }) => ({
    cells: [
      id,
      formatDuration(Math.max(0, Date.now() - Date.parse(startedAt))),
      cluster,
      policy,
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
