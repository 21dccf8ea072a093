import { refText } from "@kubesweep/graph";
import type { Outcome } from "@kubesweep/plan";
import { formatDuration, plural } from "@kubesweep/policy";
import { isUntouched, type Report, type ReportedObject, stillPlanned, withCascades } from "@kubesweep/run";
import { printLines, printTable, type Row, type Style, say } from "./text.ts";

const STYLES: Partial<Record<Outcome, Style>> = { kept: "dim", failed: "red" };

export function printHeading({ cluster, server }: { cluster: string; server?: string }): void {
  say(`Cluster  ${cluster}${server ? ` (${server})` : ""}\n`);
}

/** What goes comes last, beside the prompt. */
const ROW_ORDER: Outcome[] = ["kept", "failed", "gone", "cascaded", "planned", "deleted"];

/** As a plan while nothing has been deleted, and as results after that. Only `wide` has a row for every object. */
export function printObjects(
  stream: NodeJS.WriteStream,
  { startedAt, counts }: Report,
  objects: ReportedObject[],
  output: string,
): void {
  const isPlan = isUntouched(counts);
  const words: Partial<Record<Outcome, string>> = isPlan
    ? { planned: "delete", kept: "keep", cascaded: "cascade" }
    : { planned: "not reached" };
  const now = Date.parse(startedAt);
  const isWide = output === "wide";
  const isChild = ({ outcome, reason }: ReportedObject): boolean => outcome === "kept" && reason === "controlled";
  const shown = isWide ? objects : objects.filter((object) => object.outcome !== "cascaded" && !isChild(object));
  const rows = ROW_ORDER.flatMap((wanted) => shown.filter(({ outcome }) => outcome === wanted)).map(
    ({ namespace = "", kind, name, createdAt, outcome, message, liftedBy }): Row => ({
      cells: [
        namespace,
        `${kind}/${name}`,
        formatDuration(Math.max(0, now - Date.parse(createdAt))),
        words[outcome] ?? outcome,
        liftedBy ? `${message} (${liftedBy})` : message,
      ],
      style: STYLES[outcome],
    }),
  );
  const children = isWide ? [] : objects.filter(isChild);
  if (children[0]) {
    const reason = `left to their controllers; -o wide lists them (${children[0].liftedBy})`;
    rows.unshift({
      cells: ["", plural(children.length, "controlled object"), "", words.kept ?? "kept", reason],
      style: STYLES.kept,
    });
  }
  printTable(stream, ["NAMESPACE", "OBJECT", "AGE", isPlan ? "PLAN" : "RESULT", "REASON"], rows);
  if (rows.length > 0) say();
}

/** What went, or in a plan what would. */
export function printNames({ objects, counts, state }: Report): void {
  const isPlan = isUntouched(counts) && state !== "cancelled" && state !== "failed";
  const shown: Outcome[] = isPlan ? ["planned"] : ["deleted", "gone"];
  printLines(objects.filter(({ outcome }) => shown.includes(outcome)).map(refText));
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
    const of = `${counts.deleted < counts.planned ? `${counts.deleted} of ` : ""}${withCascades(Math.max(counts.deleted, counts.planned), counts.cascaded)}`;
    say(`Deleted ${of}${rest}${seconds < 60 ? ` in ${seconds.toFixed(1)}s` : ""}.`);
  } else if (state !== "failed") {
    const left = stillPlanned(report);
    say(
      left === 0
        ? `Nothing to delete${rest}.`
        : `Nothing was deleted; ${plural(left, "object")} planned${counts.cascaded > 0 ? `, and ${counts.cascaded} to go with ${left === 1 ? "it" : "them"}` : ""}${rest}.`,
    );
  }

  if (state === "failed") say(`error: ${stop?.message}`, "red");
  else if (stop && stop.reason !== "consent") say(stop.message, "yellow");
  if (state === "held" && isRemote && stop?.reason !== "paused")
    say(`The run is held. To go ahead: kubesweep approve ${id}${again}`);
  else if (stop?.reason === "consent")
    say("There is no terminal to ask on. Pass --yes to delete, or --dry-run to only plan.");
  if (went > 0 && backedUp) say(`Undo: kubesweep restore ${id}${again}`);
}
