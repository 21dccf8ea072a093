export const RUN_STATES = ["discovering", "marking", "held", "sweeping", "done", "failed", "cancelled"] as const;
export const OUTCOMES = ["planned", "deleted", "gone", "kept", "failed"] as const;
export const STOP_REASONS = [
  "consent",
  "max-deletes",
  "max-share",
  "paused",
  "report-only",
  "cancelled",
  "invalid",
  "unreachable",
  "unauthorized",
  "forbidden",
  "backup",
  "error",
] as const;

export type RunState = (typeof RUN_STATES)[number];
export type Outcome = (typeof OUTCOMES)[number];
export type Counts = Record<Outcome, number>;

export interface ObjectRef {
  group: string;
  kind: string;
  namespace?: string;
  name: string;
  uid: string;
}

export interface ReportedObject extends ObjectRef {
  createdAt: string;
  outcome: Outcome;
  reason: string;
  message: string;
  /** The flag that lifts the guard that kept it, if one does. */
  liftedBy?: string;
}

/** What could not be searched: unknown, never empty. `kind` is empty for a whole API group or namespace. */
export interface Gap {
  group: string;
  kind: string;
  reason: "forbidden" | "unavailable";
  message: string;
}

/** Why a run is held, or ended without sweeping all that it planned. */
export interface Stop {
  reason: (typeof STOP_REASONS)[number];
  message: string;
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
  /** `planned` is the size of the plan, and stays so while its objects move to the other counts. */
  counts: Counts;
  /** Sorted by namespace, kind and name. */
  objects: ReportedObject[];
  /** How many objects match the query, of which `objects` may be one page. */
  total: number;
  gaps: Gap[];
  /** What a person should know before consenting, or about what was left out. */
  notes: string[];
  /** What this run deletes is backed up, so it can be restored. */
  backedUp: boolean;
}

export function hasEnded(state: RunState): boolean {
  return state === "done" || state === "failed" || state === "cancelled";
}

/** Nothing more happens to the run unless someone acts. */
export function isSettled(state: RunState): boolean {
  return state === "held" || hasEnded(state);
}

/** `Kind/namespace/name`, or `Kind/name` without a namespace. */
export function refText({ kind, namespace, name }: { kind: string; namespace?: string; name: string }): string {
  return namespace ? `${kind}/${namespace}/${name}` : `${kind}/${name}`;
}

export function noCounts(): Counts {
  return { planned: 0, deleted: 0, gone: 0, kept: 0, failed: 0 };
}
