import { isSettled, type Report, stillPlanned } from "@kubesweep/run/report";
import type { VNode } from "preact";

/** Only while the run is under way. Until the plan is whole, there is no telling how far along it is. */
export function Progress({ report }: { report: Report }): VNode | null {
  const { state, counts } = report;
  if (isSettled(state)) return null;
  return state === "sweeping" ? (
    <progress key="known" aria-label="Progress" max={counts.planned} value={counts.planned - stillPlanned(report)} />
  ) : (
    <progress key="unknown" aria-label="Progress" />
  );
}
