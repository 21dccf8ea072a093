import { plural } from "../text.ts";
import type { Stop } from "./report.ts";
import type { Run, RunStatus, Work } from "./run.ts";

/** A run's next step: what changes, and the work that it then waits for. These functions decide; they store nothing. */
export interface Move {
  status: Partial<RunStatus>;
  work: Work[];
}

export type Reviewed = Pick<RunStatus, "gaps" | "notes" | "nextDue"> & { planned: number; limit?: Stop };

/** A plan approved later than this is marked and reviewed again. */
const FRESH_PLAN_MS = 60_000;

const REPORT_ONLY: Stop = { reason: "report-only", message: "This installation runs with --report-only." };
const PAUSED: Stop = { reason: "paused", message: "kubesweep is paused. `kubesweep resume` continues this run." };

const DISCOVER: Work[] = [{ stage: "discover" }];
const REVIEW: Work[] = [{ stage: "review" }];
const SCHEDULE: Work[] = [{ stage: "schedule" }];

export const FIRST_WORK = DISCOVER;

export function afterDiscover(found: Pick<RunStatus, "cluster" | "gaps" | "notes">, targets: number): Move {
  const marks = Array.from({ length: targets }, (_, target): Work => ({ stage: "mark", target }));
  return { status: { ...found, state: "marking" }, work: targets > 0 ? marks : REVIEW };
}

/** Limits, then consent. A later round holds only what was already consented to, so it asks for neither again. */
export function afterReview(run: Run, { limit, ...reviewed }: Reviewed, reportOnly: boolean): Move {
  const status = { ...reviewed, reviewedAt: Date.now() };
  const { action } = run.policy;
  if (reviewed.planned === 0) return end("done", undefined, status);
  if (action !== "delete" && action !== "approve") return end("done", limit, status);
  if (reportOnly) return end("done", REPORT_ONLY, status);
  if (run.round === 0 && limit) return hold(limit, status);
  if (run.round === 0 && action === "approve") {
    return hold(
      { reason: "consent", message: `Deleting ${plural(reviewed.planned, "object")} needs approval.` },
      status,
    );
  }
  return { status: { ...status, state: "sweeping" }, work: SCHEDULE };
}

export function isStale({ reviewedAt = 0 }: Run): boolean {
  return Date.now() - reviewedAt > FRESH_PLAN_MS;
}

export function afterApproval(run: Run): Move {
  return isStale(run)
    ? { status: { state: "discovering", stop: undefined, round: run.round + 1, saved: false }, work: DISCOVER }
    : { status: { state: "sweeping", stop: undefined }, work: SCHEDULE };
}

export function afterSchedule(status: Pick<RunStatus, "gaps">, work: Work[], brake?: "paused" | "report-only"): Move {
  if (work.length === 0) return end("done", undefined, status);
  if (brake) return brake === "paused" ? hold(PAUSED, status) : end("done", REPORT_ONLY, status);
  return { status, work };
}

/** When the last task of a step that fanned out is complete. */
export function afterFanOut(run: Run): Move {
  if (run.stage === "mark") return { status: {}, work: REVIEW };
  return { status: run.stage === "save" ? { saved: true } : {}, work: SCHEDULE };
}

export function end(state: "done" | "failed" | "cancelled", stop?: Stop, status: Partial<RunStatus> = {}): Move {
  return { status: { ...status, state, stop, finishedAt: Date.now() }, work: [] };
}

function hold(stop: Stop, status: Partial<RunStatus>): Move {
  return { status: { ...status, state: "held", stop }, work: [] };
}
