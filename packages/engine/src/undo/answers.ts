import type { ObjectRef } from "../run/report.ts";

export interface RestoreOptions {
  /** Only these, each `KIND/NAME` or `KIND/NAMESPACE/NAME`. Everything that the run deleted by default. */
  objects?: string[];
  dryRun?: boolean;
  /** Restore into this kubeconfig context, even if it is not the cluster that the run deleted from. */
  context?: string;
}

export const RESTORE_OUTCOMES = ["planned", "restored", "exists", "failed"] as const;

export interface RestoredObject extends ObjectRef {
  outcome: (typeof RESTORE_OUTCOMES)[number];
  message: string;
}

export interface Restoration {
  /** The run that is undone. */
  id: string;
  cluster: string;
  server: string;
  counts: Record<RestoredObject["outcome"], number>;
  /** Sorted by namespace, kind and name. */
  objects: RestoredObject[];
  /** Parts of the backup that can't be read. Their objects are not listed. */
  damaged: number;
}

export interface Question {
  /** In any of kubectl's spellings. */
  kind: string;
  name: string;
  namespace?: string;
  context?: string;
}

/** What one policy, ConditionalTTL or command makes of a live object. */
export interface Claim {
  /** Such as `ClusterSweepPolicy/previews` or `kubesweep expired`. */
  by: string;
  /** What it does with garbage. A command has none until someone runs it. */
  action?: "report" | "approve" | "delete";
  verdict: "takes" | "keeps";
  /** When it takes the object, if not at its next run. */
  at?: string;
  reason: string;
  message: string;
  liftedBy?: string;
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
  claims: Claim[];
  /** The guard that would keep it from a run that selected it. */
  guard?: { reason: string; message: string; liftedBy?: string };
  deletion?: PastDeletion;
  /** What could not be looked at. */
  notes: string[];
}
