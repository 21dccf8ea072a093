import type { GroupKind, ObjectName } from "@kubesweep/kube";
import type { Policy } from "@kubesweep/policy";
import type { Gap, ObjectRef, Outcome, RunState, Stop } from "./report.ts";

/** The version of a stored run, its entries and its tasks. */
export const RUN_FORMAT = 1;

/** Everything that a run is asked to do. It never changes. */
export interface RunRequest {
  id: string;
  policy: Policy;
  requestedBy: string;
  requestedAt: number;
  /** The kubeconfig context; the current one if omitted. */
  context?: string;
  /** The user to read and delete as. */
  as?: string;
  /** Searches only this part of the policy's scope. Unlike naming it in the policy, this lifts no guard. */
  narrow?: GroupKind & { namespace?: string };
  /** In place of the policy's rule: exactly these UIDs are garbage. */
  recorded?: { uids: string[]; message: string };
  /** Asks the cluster for its kinds, whatever is cached. */
  rediscover?: boolean;
  /** Deletes that already count against `maxDeletes`. */
  spent?: number;
  /** Of the policy, when the id came from an idempotency key. */
  fingerprint?: string;
  /** The custom resource that started the run. */
  origin?: ObjectName & { kind: string; uid: string; generation: number };
}

/** Where a run stands. Only the state machine writes it. */
export interface RunStatus {
  /** Rises with every write. */
  revision: number;
  /** Rises whenever the run's tasks are replaced. A task of an earlier step can change nothing. */
  step: number;
  stage?: Stage;
  state: RunState;
  /** Rises when a stale plan is marked again. */
  round: number;
  cluster?: { name: string; server: string };
  gaps: Gap[];
  notes: string[];
  /** The size of the plan, once reviewed. */
  planned?: number;
  reviewedAt?: number;
  /** The plan is in the backup. */
  saved?: boolean;
  /** On the API server's clock: when the next object in scope becomes garbage or is to be warned of. */
  nextDue?: number;
  stop?: Stop;
  /** Ends in this state once the tasks under way have recorded what they did. */
  ending?: "cancelled" | "failed";
  finishedAt?: number;
}

export interface Run extends RunRequest, RunStatus {
  format: typeof RUN_FORMAT;
}

/** One object's line in a run. It holds no body, labels or annotations. */
export interface Entry extends ObjectRef {
  resourceVersion: string;
  createdAt: string;
  /** Its index in the scope's targets. */
  target: number;
  outcome: Outcome;
  reason: string;
  message: string;
  liftedBy?: string;
  /** What its guard could not read. */
  gap?: Gap;
  owners?: string[];
  /** The field managers that set the labels it was selected by. */
  managers?: string[];
  /** When its rule said that it would become garbage. */
  dueAt?: number;
  /** Delete with no grace period. */
  force?: boolean;
}

export type Work =
  | { stage: "discover" | "review" | "schedule" }
  | { stage: "mark"; target: number }
  | { stage: "save"; target: number; uids: string[]; byList: boolean }
  | { stage: "sweep"; uids: string[] };

export type Stage = Work["stage"];

/** The identity of a piece of work, which is all that a runner carries. It may be executed more than once. */
export interface Task {
  runId: string;
  step: number;
  index: number;
  stage: Stage;
}

export function tasksOf({ id, step }: Run, work: Work[]): Task[] {
  return work.map(({ stage }, index) => ({ runId: id, step, index, stage }));
}

/** The objects that went are a fact: a task that runs twice must not report them as anything else. */
export function overrules(next: Outcome, previous: Outcome | undefined): boolean {
  return previous !== "deleted" && (previous !== "gone" || next === "deleted");
}
