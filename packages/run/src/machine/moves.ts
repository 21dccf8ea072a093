import { plural } from "@kubesweep/policy";
import type { Halt } from "../host.ts";
import type { Stop } from "../model/report.ts";
import type { Run, RunStatus, Work } from "../model/run.ts";
import type { Reviewed } from "../stages/review.ts";
import type { Scheduled } from "../stages/schedule.ts";

/** A run's next step: what changes, and the work that it then waits for. These functions decide; they store nothing. */
export interface Move {
  status: Partial<RunStatus>;
  work: Work[];
}

/** A plan approved later than this is marked and reviewed again. */
const FRESH_PLAN_MS = 60_000;

const REPORT_ONLY: Stop = { reason: "report-only", message: "This installation runs with --report-only." };
const PAUSED: Stop = { reason: "paused", message: "kubesweep is paused. `kubesweep resume` continues this run." };

const DISCOVER: Work[] = [{ stage: "discover" }];
const REVIEW: Work[] = [{ stage: "review" }];
const SCHEDULE: Work[] = [{ stage: "schedule" }];

export const FIRST_WORK = DISCOVER;

export function afterDiscover(found: Pick<RunStatus, "cluster" | "gaps" | "notes">, lists: number): Move {
  const marks = Array.from({ length: lists }, (_, list): Work => ({ stage: "mark", list }));
  return { status: { ...found, state: "marking", markedFrom: Date.now() }, work: lists > 0 ? marks : REVIEW };
}

/** Whoever asked for a restore has consented to it. */
export function afterRestorePlan({ status, work }: Move): Move {
  return work.length === 0 ? end("done", undefined, status) : { status: { ...status, state: "sweeping" }, work };
}

/** Limits, then consent. A later round holds only what was already consented to, so it asks for neither again. */
export function afterReview(run: Run, { limit, ...reviewed }: Reviewed, reportOnly: boolean): Move {
  const status = { ...reviewed, reviewedAt: Date.now() };
  const { action } = run.policy;
  if (reviewed.planned === 0) return end("done", undefined, status);
  if (action !== "delete" && action !== "approve") return end("done", limit, status);
  if (reportOnly) return end("done", REPORT_ONLY, status);
  if (!run.hasConsent && limit) return hold(limit, status);
  if (!run.hasConsent && action === "approve") {
    return hold(
      { reason: "consent", message: `Deleting ${plural(reviewed.planned, "object")} needs approval.` },
      status,
    );
  }
  return { status: { ...status, state: "sweeping", hasConsent: true }, work: SCHEDULE };
}

/** Whatever the wait, the evidence is read again. After a long one, so are the candidates. */
export function afterApproval(run: Run): Move {
  const approved = { stop: undefined, hasConsent: true, decided: undefined, evidenceAfter: Date.now() };
  const { status, work } =
    Date.now() - (run.reviewedAt ?? 0) > FRESH_PLAN_MS
      ? nextRound(run)
      : { status: { state: "sweeping" as const }, work: SCHEDULE };
  return { status: { ...approved, ...status }, work };
}

export function nextRound({ round }: Run): Move {
  return { status: { state: "discovering", round: round + 1, saved: false, isOutdated: undefined }, work: DISCOVER };
}

export function afterSchedule({ status, work }: Scheduled, halt: Halt | undefined): Move {
  if (work.length === 0) return end("done", undefined, status);
  if (halt) return halt === "paused" ? hold(PAUSED, status) : end("done", REPORT_ONLY, status);
  return { status, work };
}

/** When the last task of a step that fanned out is complete. */
export function afterFanOut(run: Run): Move {
  if (run.stage === "mark") return { status: { evidenceAfter: Date.now() }, work: REVIEW };
  return { status: run.stage === "save" ? { saved: true } : {}, work: SCHEDULE };
}

export function end(state: "done" | "failed" | "cancelled", stop?: Stop, status: Partial<RunStatus> = {}): Move {
  return { status: { ...status, state, stop, finishedAt: Date.now() }, work: [] };
}

function hold(stop: Stop, status: Partial<RunStatus>): Move {
  return { status: { ...status, state: "held", stop }, work: [] };
}
