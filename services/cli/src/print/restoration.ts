import { refText } from "@kubesweep/graph";
import { plural } from "@kubesweep/policy";
import type { Restoration } from "@kubesweep/run";
import { printLines, printTable, type Style, say } from "./text.ts";

const STYLES: Record<string, Style> = { failed: "red", skipped: "dim" };

export function printRestored(stream: NodeJS.WriteStream, { objects, counts }: Restoration): void {
  const isPlan = counts.planned > 0 && counts.restored === 0;
  const rows = objects.map(({ namespace = "", kind, name, outcome, message }) => ({
    cells: [
      namespace,
      `${kind}/${name}`,
      outcome !== "planned" ? outcome : isPlan ? "restore" : "not reached",
      message,
    ],
    style: STYLES[outcome],
  }));
  printTable(stream, ["NAMESPACE", "OBJECT", isPlan ? "PLAN" : "RESULT", "NOTE"], rows);
  if (rows.length > 0) say();
}

/** What came back, or in a plan what would. */
export function printRestoredNames({ objects, counts }: Restoration): void {
  const shown = counts.restored > 0 ? "restored" : "planned";
  printLines(objects.filter(({ outcome }) => outcome === shown).map(refText));
}

export function printRestoredTotals({ counts, notes }: Restoration): void {
  const { planned, restored, exists, skipped, failed } = counts;
  for (const note of notes) say(`Note: ${note}`);
  const others = [
    exists > 0 && `${exists} already there`,
    skipped > 0 && `${skipped} skipped`,
    failed > 0 && `${failed} failed`,
    restored > 0 && planned > 0 && `${planned} not reached`,
  ].filter(Boolean);
  const outcome =
    planned > 0 && restored === 0
      ? `Nothing was restored; ${plural(planned, "object")} planned`
      : `Restored ${plural(restored, "object")}`;
  say(`${outcome}${others.length > 0 ? ` (${others.join(", ")})` : ""}.`);
}
