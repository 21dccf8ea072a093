import { type RunRequest, type RunStore, tenantOf } from "@kubesweep/engine";
import type { Cluster } from "@kubesweep/kube";
import { parseDuration } from "@kubesweep/policy";
import type { ConditionalTtl } from "./schema.ts";

/** What a worker gives a ConditionalTTL's reconciliation. */
export interface Surroundings {
  /** As kubesweep itself, which writes status, finalizers and Events. */
  cluster: Cluster;
  tenantAccount?: string;
  /** Origins, or patterns of them, beside in-cluster Services. */
  allowedSinks: string[];
  store: RunStore;
  startRun(request: RunRequest): Promise<void>;
  /** What forbids deleting right now. */
  brake(): Promise<"paused" | "report-only" | undefined>;
}

/** Milliseconds until a ConditionalTTL needs another look. Undefined: not until it changes. */
export type LookAgain = number | undefined;

/** As whom its targets are read and deleted. */
export function tenantCluster({ cluster, tenantAccount }: Surroundings, cttl: ConditionalTtl): Cluster {
  return cluster.as(tenantOf(cttl, tenantAccount));
}

/** How long a deleted ConditionalTTL waits before it tries a step again. */
export function stepBackoff({ cluster }: Surroundings, { metadata }: ConditionalTtl): number {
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
