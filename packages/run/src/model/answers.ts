import type { ObjectRef } from "@kubesweep/graph/ref";
import type { Lift } from "@kubesweep/plan/outcome";
import type { BackupState } from "./report.ts";

export interface RestoreOptions {
  /** Only these, each `KIND/NAME` or `KIND/NAMESPACE/NAME`. Everything that the run deleted by default. */
  objects?: string[];
  dryRun?: boolean;
  /** Restore into this kubeconfig context, even if it is not the cluster that the run deleted from. */
  context?: string;
  /** Shown in the record. It is a label, not an identity. */
  requestedBy?: string;
}

export const RESTORE_OUTCOMES = ["planned", "restored", "exists", "skipped", "failed"] as const;

export interface RestoredObject extends ObjectRef {
  outcome: (typeof RESTORE_OUTCOMES)[number];
  message: string;
}

export interface Restoration extends BackupState {
  /** The run that is undone. */
  id: string;
  /** The run that undoes it. A dry run is not kept. */
  runId: string;
  cluster: string;
  server: string;
  counts: Record<RestoredObject["outcome"], number>;
  /** Sorted by namespace, kind and name. */
  objects: RestoredObject[];
  notes: string[];
}

export interface Question {
  /** In any of kubectl's spellings. */
  kind: string;
  name: string;
  namespace?: string;
  context?: string;
}

/** Why an object goes or stays, and what would lift the guard that keeps it. */
export interface Grounds {
  reason: string;
  message: string;
  lift?: Lift;
  liftedBy?: string;
}

/** What one policy, ConditionalTTL or command will make of a live object. */
export interface Forecast extends Grounds {
  /** Such as `ClusterSweepPolicy/previews` or `kubesweep expired`. */
  by: string;
  /** What it does with garbage. A command has none until someone runs it. */
  action?: "report" | "approve" | "delete";
  verdict: "takes" | "keeps";
  /** The time of the run that takes it, unless that is now. */
  at?: string;
  /** The object that it goes with, if it is not deleted directly. */
  with?: ObjectRef;
}

export interface PastDeletion {
  runId: string;
  policy: string;
  requestedBy: string;
  at: string;
  message: string;
  /** The command that brings it back, if it was backed up. */
  undo?: string;
}

export interface Explanation {
  cluster: string;
  object: { group: string; kind: string; namespace?: string; name: string };
  live: boolean;
  /** Set once it is being deleted. The message says what it waits for. */
  terminating?: { since: string; message: string };
  claims: Forecast[];
  /** The guard that would keep it from a run that selected it. */
  guard?: Grounds;
  deletion?: PastDeletion;
  /** What could not be looked at. */
  notes: string[];
}
