import { type Entry, hasGone } from "@kubesweep/plan";
import type { Decided } from "../model/run.ts";
import type { StageContext } from "./stage.ts";

/** However near the evidence is to going stale, a sweep gets this long, and longer where deciding itself takes long. */
const LEAST_STRETCH_MS = 2000;
const STRETCH_MS_AN_ENTRY = 0.1;

export function countsIn(entries: Entry[]): Pick<Decided, "going" | "held"> {
  const counts = { going: 0, held: 0 };
  for (const entry of entries) {
    if (entry.outcome === "planned" || hasGone(entry)) counts.going++;
    if (entry.finalizers) counts.held++;
  }
  return counts;
}

/** What to remember of a decision. Workers agree on the API server's clock, and not on their own. */
export function decidedBy(
  { own }: StageContext,
  { entries, freshUntil }: { entries: Entry[]; freshUntil: number },
): Decided {
  const left = Math.max(freshUntil - Date.now(), LEAST_STRETCH_MS + STRETCH_MS_AN_ENTRY * entries.length);
  return { ...countsIn(entries), freshUntil: Number.isFinite(left) ? own.now() + left : undefined };
}

export function isFresh(decided: Decided | undefined, now: number): boolean {
  return decided !== undefined && now < (decided.freshUntil ?? Number.POSITIVE_INFINITY);
}
