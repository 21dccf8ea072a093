import type { Counts } from "@kubesweep/plan/outcome";
import { counted, grouped } from "../numbers.ts";

/** A run's counts in a few words. */
export function resultOf(state: string, counts: Counts, gaps: number): string {
  const { planned, deleted, cascaded, kept, failed, restored = 0, exists = 0, skipped = 0 } = counts;
  const ofPlan = (count: number): string => grouped(count) + (count < planned ? ` of ${grouped(planned)}` : "");
  const parts = [
    deleted > 0 && `${ofPlan(deleted)} deleted`,
    restored > 0 && `${ofPlan(restored)} restored`,
    deleted + restored === 0 && planned > 0 && `${grouped(planned)} planned`,
    exists > 0 && `${grouped(exists)} already there`,
    skipped > 0 && `${grouped(skipped)} skipped`,
    cascaded > 0 && `${grouped(cascaded)} cascaded`,
    kept > 0 && `${grouped(kept)} kept`,
    failed > 0 && `${grouped(failed)} failed`,
    gaps > 0 && counted(gaps, "gap"),
  ].filter(Boolean);
  return parts.join(", ") || (state === "done" ? "nothing found" : "no plan");
}
