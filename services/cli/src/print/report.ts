import { type Outcome, plural, type Report, type ReportedObject, refText } from "@kubesweep/engine";
import { formatDuration } from "@kubesweep/policy";
import { printLines, printTable, type Style, say } from "./text.ts";

const STYLES: Partial<Record<Outcome, Style>> = { kept: "dim", failed: "red" };

export function printHeading({ cluster, server }: { cluster: string; server?: string }): void {
  say(`Cluster  ${cluster}${server ? ` (${server})` : ""}\n`);
}

/** As a plan while nothing has been deleted, and as results after that. */
export function printObjects(
  stream: NodeJS.WriteStream,
  { startedAt, counts }: Report,
  objects: ReportedObject[],
): void {
  const isPlan = isUntouched(counts);
  const words: Partial<Record<Outcome, string>> = isPlan
    ? { planned: "delete", kept: "keep" }
    : { planned: "not reached" };
  const now = Date.parse(startedAt);
  const rows = objects.map(({ namespace = "", kind, name, createdAt, outcome, message, liftedBy }) => ({
    cells: [
      namespace,
      `${kind}/${name}`,
      formatDuration(Math.max(0, now - Date.parse(createdAt))),
      words[outcome] ?? outcome,
      liftedBy ? `${message} (${liftedBy})` : message,
    ],
    style: STYLES[outcome],
  }));
  printTable(stream, ["NAMESPACE", "OBJECT", "AGE", isPlan ? "PLAN" : "RESULT", "REASON"], rows);
  if (rows.length > 0) say();
}

/** What went, or in a plan what would. */
export function printNames({ objects, counts, state }: Report): void {
  const isPlan = isUntouched(counts) && state !== "cancelled" && state !== "failed";
  const shown: Outcome[] = isPlan ? ["planned"] : ["deleted", "gone"];
  printLines(objects.filter(({ outcome }) => shown.includes(outcome)).map(refText));
}

function isUntouched({ deleted, gone, failed }: Report["counts"]): boolean {
  return deleted + gone + failed === 0;
}

export function printCaveats({ notes, gaps }: Pick<Report, "notes" | "gaps">): void {
  for (const note of notes) say(`Note: ${note}`);
  for (const { message } of gaps) say(`Gap: ${message}`, "yellow");
}

/** What it all came to, and what to type next. `again` are the flags that find the run. */
export function printTotals(report: Report, again: string, isRemote: boolean): void {
  const { id, state, stop, counts, backedUp } = report;
  const went = counts.deleted + counts.gone;
  const others = [
    counts.gone > 0 && `${counts.gone} already gone`,
    counts.kept > 0 && `${counts.kept} kept`,
    counts.failed > 0 && `${counts.failed} failed`,
  ].filter(Boolean);
  const rest = others.length > 0 ? ` (${others.join(", ")})` : "";

  if (!isUntouched(counts)) {
    const seconds = (Date.parse(report.finishedAt ?? "") - Date.parse(report.startedAt)) / 1000;
    const of =
      counts.deleted < counts.planned
        ? `${counts.deleted} of ${plural(counts.planned, "object")}`
        : plural(counts.deleted, "object");
    say(`Deleted ${of}${rest}${seconds < 60 ? ` in ${seconds.toFixed(1)}s` : ""}.`);
  } else if (state !== "failed") {
    const left = report.total - counts.kept;
    say(left === 0 ? `Nothing to delete${rest}.` : `Nothing was deleted; ${plural(left, "object")} planned${rest}.`);
  }

  if (state === "failed") say(`error: ${stop?.message}`, "red");
  else if (stop && stop.reason !== "consent") say(stop.message, "yellow");
  if (state === "held" && isRemote && stop?.reason !== "paused")
    say(`The run is held. To go ahead: kubesweep approve ${id}${again}`);
  else if (stop?.reason === "consent")
    say("There is no terminal to ask on. Pass --yes to delete, or --dry-run to only plan.");
  if (went > 0 && backedUp) say(`Undo: kubesweep restore ${id}${again}`);
}
