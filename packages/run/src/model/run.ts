import type { Gap } from "@kubesweep/graph";
import type { GroupKind, ObjectName } from "@kubesweep/kube";
import type { Outcome, Recorded } from "@kubesweep/plan";
import type { Policy } from "@kubesweep/policy";
import type { BackupState, RunState, Stop } from "./report.ts";

/** The version of a stored run, its entries and its tasks. */
export const RUN_FORMAT = 2;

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
  narrow?: { kinds?: GroupKind[]; namespace?: string };
  recorded?: Recorded;
  /** It ends once its plan is saved, because something else does the deleting. */
  onlySaves?: boolean;
  /** It undoes this run, and its policy is only a name. */
  restores?: { id: string; objects?: string[]; dryRun?: boolean };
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
  /** It has been approved, or needed no approval. From then on its direct deletes can only shrink. */
  hasConsent?: boolean;
  /** When its lists of candidates began. */
  markedFrom?: number;
  /** No evidence that was read before this time will do. */
  evidenceAfter?: number;
  /** The latest decision, while it stands. */
  decided?: Decided;
  /** The kinds of the garbage that other objects keep, and that may go once those do. */
  blockedKinds?: GroupKind[];
  /** An earlier release began it. It is marked and decided again before anything more goes. */
  isOutdated?: boolean;
  /** Once it has ended: how many objects went with those that it deleted. */
  cascaded?: number;
  /** It has begun a backup. Once it has ended: it keeps that backup, and is on record for as long. */
  hasBackup?: boolean;
  /** Once it has ended: whether it deleted or restored anything, and about how much room its record takes. */
  record?: { hasChanges: boolean; bytes: number };
  /** It ended in a process that could not close its backup. A worker is to do that. */
  isUnclosed?: boolean;
  /** Of a run that restores: what it found of the backup, and whom the deleting run acted as. */
  source?: BackupState & { as?: string };
  /** The plan is in the backup. */
  saved?: boolean;
  /** On the API server's clock: when the next object in scope becomes garbage or is to be warned of. */
  nextDue?: number;
  stop?: Stop;
  /** Ends in this state once the tasks under way have recorded what they did. */
  ending?: "cancelled" | "failed";
  finishedAt?: number;
}

/** What a decision counted on. It is made again when any of this no longer holds. */
export interface Decided {
  /** How many objects were planned or had gone. */
  going: number;
  /** How many of those that had gone were held by a finalizer. */
  held: number;
  /** On the API server's clock. Omitted if it read no evidence. */
  freshUntil?: number;
}

export interface Run extends RunRequest, RunStatus {
  format: typeof RUN_FORMAT;
}

export type Work =
  | { stage: "discover" | "review" | "schedule" }
  | { stage: "mark"; list: number }
  /** Without `list`, the objects are cascaded, and are all of one kind. */
  | { stage: "save"; list?: number; uids: string[]; byList: boolean }
  | { stage: "sweep"; uids: string[] }
  /** The objects are all in one chunk of the backup. */
  | { stage: "restore"; uids: string[] };

export type Stage = Work["stage"];

/** The identity of a piece of work, which is all that a runner carries. It may be executed more than once. */
export interface Task {
  runId: string;
  step: number;
  index: number;
  stage: Stage;
}

export type Step = Pick<Task, "runId" | "step">;

export function tasksOf({ id, step }: Run, work: Work[]): Task[] {
  return work.map(({ stage }, index) => ({ runId: id, step, index, stage }));
}

/** The objects that went are a fact: a task that runs twice must not report them as anything else. */
export function overrules(next: Outcome, previous: Outcome | undefined): boolean {
  return previous !== "deleted" && (previous !== "gone" || next === "deleted");
}
