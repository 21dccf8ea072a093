import type { Gap, ObjectRef } from "@kubesweep/graph/ref";
import type { Counts, Lift, Outcome } from "@kubesweep/plan/outcome";
import { plural } from "@kubesweep/policy/text";

export const RUN_STATES = ["discovering", "marking", "held", "sweeping", "done", "failed", "cancelled"] as const;
export const STOP_REASONS = [
  "consent",
  "max-deletes",
  "max-share",
  "nothing-live",
  "paused",
  "report-only",
  "cancelled",
  "invalid",
  "unreachable",
  "unauthorized",
  "forbidden",
  "backup",
  "unknown-run",
  "conflict",
  "error",
] as const;

export type RunState = (typeof RUN_STATES)[number];

export interface ReportedObject extends ObjectRef {
  createdAt: string;
  outcome: Outcome;
  reason: string;
  message: string;
  /** What to add to the policy to lift the guard that kept it, if anything does. */
  lift?: Lift;
  /** The same, as a flag. */
  liftedBy?: string;
  /** Of one that is cascaded: the deleted object that takes it. */
  with?: ObjectRef;
}

/** Why a run is held, or ended without sweeping all that it planned. */
export interface Stop {
  reason: (typeof STOP_REASONS)[number];
  message: string;
}

export interface BackupState {
  /** Parts of the backup that can't be read. */
  damaged: number;
  /** Neither the backup nor a record says what the run deleted, so objects may be missing unnoticed. */
  endIsLost: boolean;
}

export interface Report {
  id: string;
  cluster: string;
  server?: string;
  policy: string;
  requestedBy: string;
  startedAt: string;
  finishedAt?: string;
  state: RunState;
  stop?: Stop;
  /** `planned` is the number of direct deletes, and stays so while those objects move to the other counts. */
  counts: Counts;
  /** Sorted by namespace, kind and name. */
  objects: ReportedObject[];
  /** How many objects match the query, of which `objects` may be one page. */
  total: number;
  gaps: Gap[];
  /** What a person should know before consenting, or about what was left out. */
  notes: string[];
  /** What this run deletes is backed up. Once it has ended: that backup is there now. */
  backedUp: boolean;
  /** Of a run that restores another. */
  restores?: { id: string } & Partial<BackupState>;
}

export function hasEnded(state: RunState): boolean {
  return state === "done" || state === "failed" || state === "cancelled";
}

/** Nothing more happens to the run unless someone acts. */
export function isSettled(state: RunState): boolean {
  return state === "held" || hasEnded(state);
}

/** How many of the plan's direct deletes the sweep has not reached. It needs a report that no query has narrowed. */
export function stillPlanned({ total, counts }: Report): number {
  return Object.values({ ...counts, planned: 0 }).reduce((left, count) => left - count, total);
}

/** No delete has been tried, so the run's objects are a plan and not results. */
export function isUntouched({ deleted, gone, failed, restored = 0 }: Counts): boolean {
  return deleted + gone + failed + restored === 0;
}

/** `2 objects, and 46 with them`. */
export function withCascades(direct: number, cascaded = 0, counted = plural): string {
  return counted(direct, "object") + (cascaded > 0 ? `, and ${cascaded} with ${direct === 1 ? "it" : "them"}` : "");
}

export function noCounts(): Counts {
  return { planned: 0, deleted: 0, gone: 0, cascaded: 0, kept: 0, failed: 0 };
}
