import type { Counts } from "@kubesweep/run/report";
import { counted, grouped } from "../numbers.ts";

/** A run's counts in a few words. */
export function resultOf(state: string, { planned, deleted, cascaded, kept, failed }: Counts, gaps: number): string {
  const parts = [
    deleted > 0 && `${grouped(deleted)}${deleted < planned ? ` of ${grouped(planned)}` : ""} deleted`,
    deleted === 0 && planned > 0 && `${grouped(planned)} planned`,
    cascaded > 0 && `${grouped(cascaded)} cascaded`,
    kept > 0 && `${grouped(kept)} kept`,
    failed > 0 && `${grouped(failed)} failed`,
    gaps > 0 && counted(gaps, "gap"),
  ].filter(Boolean);
  return parts.join(", ") || (state === "done" ? "nothing found" : "no plan");
}
