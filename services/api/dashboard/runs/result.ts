import type { Counts, Report } from "@kubesweep/engine/report";
import { counted, grouped } from "../numbers.ts";

/** A run's counts in a few words. */
export function resultOf(state: string, { planned, deleted, kept, failed }: Counts, gaps: number): string {
  const parts = [
    deleted > 0 && `${grouped(deleted)}${deleted < planned ? ` of ${grouped(planned)}` : ""} deleted`,
    deleted === 0 && planned > 0 && `${grouped(planned)} planned`,
    kept > 0 && `${grouped(kept)} kept`,
    failed > 0 && `${grouped(failed)} failed`,
    gaps > 0 && counted(gaps, "gap"),
  ].filter(Boolean);
  return parts.join(", ") || (state === "done" ? "nothing found" : "no plan");
}

/** How many of the plan's objects the sweep has not reached. It needs a report that no query has narrowed. */
export function stillPlanned({ total, counts }: Report): number {
  return total - counts.deleted - counts.gone - counts.kept - counts.failed;
}
