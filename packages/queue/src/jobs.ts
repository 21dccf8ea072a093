import type { ObjectName } from "@kubesweep/kube";
import type { Question, RestoreOptions, Stage, Stop, Task } from "@kubesweep/run";

/** The version of every job's data. */
export const JOB_FORMAT = 1;

export const QUEUE_NAMES = ["discovery", "mark", "sweep", "lifecycle"] as const;
export type QueueName = (typeof QUEUE_NAMES)[number];

export const QUEUE_OF: Record<Stage, QueueName> = {
  discover: "discovery",
  review: "discovery",
  schedule: "discovery",
  mark: "mark",
  save: "sweep",
  sweep: "sweep",
  restore: "sweep",
};

/** A SweepPolicy, ClusterSweepPolicy or ConditionalTTL. */
export interface Subject extends ObjectName {
  kind: string;
}

/** Work that the API hands to a worker, because it has no rights in the cluster itself. Only 0.1.0 queued `restore`. */
export type Call = { type: "restore"; id: string; options: RestoreOptions } | { type: "explain"; question: Question };

export type CallResult<T> = { value: T } | { problem: Stop };

/** Jobs carry identities. Their handlers read the present, so any job may run twice. */
export type JobData = { format: number } & (
  | { type: "task"; task: Task }
  | { type: "reconcile"; subject: Subject }
  | Call
);

export function subjectKey({ kind, namespace = "", name }: Subject): string {
  return `${kind}/${namespace}/${name}`;
}

export function subjectOf(text: string): Subject {
  const [kind = "", namespace, name = ""] = text.split("/");
  return { kind, namespace: namespace || undefined, name };
}
