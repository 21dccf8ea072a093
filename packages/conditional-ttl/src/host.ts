import { type Cluster, type EventDetails, postEvent } from "@kubesweep/kube";
import { parseDuration } from "@kubesweep/policy";
import { type Halt, type RunRequest, type RunStore, tenantOf } from "@kubesweep/run";
import type { ConditionalTtl } from "./schema.ts";

/** What a worker gives a ConditionalTTL's reconciliation. */
export interface ReconcileHost {
  /** As kubesweep itself, which writes status, finalizers and Events. */
  cluster: Cluster;
  tenantAccount?: string;
  /** Origins, or patterns of them, beside in-cluster Services. */
  allowedSinks: string[];
  store: RunStore;
  backups: { has(runId: string): Promise<boolean> };
  startRun(request: RunRequest): Promise<void>;
  /** What forbids deleting right now. */
  halt(): Promise<Halt | undefined>;
}

/** Milliseconds until a ConditionalTTL needs another look. Undefined: not until it changes. */
export type LookAgain = number | undefined;

/** As whom its targets are read and deleted. */
export function tenantCluster({ cluster, tenantAccount }: ReconcileHost, cttl: ConditionalTtl): Cluster {
  return cluster.as(tenantOf(cttl, tenantAccount));
}

/** How long a deleted ConditionalTTL waits before it tries a step again. */
export function stepBackoff({ cluster }: ReconcileHost, { metadata }: ConditionalTtl): number {
  return backoff(cluster.now() - Date.parse(metadata.deletionTimestamp ?? ""));
}

export function expiryOf({ metadata, spec }: ConditionalTtl): number {
  return Date.parse(metadata.creationTimestamp) + parseDuration(spec.ttl);
}

export function retryPeriod({ spec }: ConditionalTtl): number {
  return Math.max(1000, parseDuration(spec.retry?.period ?? "1m"));
}

export const LONGEST_BACKOFF_MS = 30_000;

/** Grows with how long something has been failing, so that no count of attempts needs storing. */
export function backoff(failingForMs: number): number {
  return Math.min(Math.max(failingForMs / 2, 1000), LONGEST_BACKOFF_MS);
}

/** Posts a step's Event, once for each thing that it says. A warning means that the step is to be tried again. */
export async function report(host: ReconcileHost, cttl: ConditionalTtl, event: EventDetails): Promise<LookAgain> {
  await postEvent(host.cluster, cttl, { ...event, key: event.message });
  return event.type === "Warning" ? stepBackoff(host, cttl) : undefined;
}
