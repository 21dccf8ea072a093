import type { Cluster, Clusters } from "@kubesweep/kube";
import type { Backups } from "./backups/backups.ts";
import type { RunContext } from "./context.ts";
import type { Entry, Run, Task } from "./run/run.ts";
import type { RunStore } from "./run/store.ts";

/** What a runner gives the engine. */
export interface Host {
  store: RunStore;
  clusters: Clusters;
  backups: Backups;
  /** Where kubesweep is installed: a system namespace to its guards. */
  ownNamespace?: string;
  reportOnly?: boolean;
  isPaused?(): Promise<boolean>;
  /** Told of every outcome as it is stored, except `planned`. `now` is the API server's time. */
  onOutcomes?(run: Run, entries: Entry[], now: number): void;
}

/** What a stage works with. */
export interface StageContext extends RunContext {
  host: Host;
  run: Run;
  task: Task;
  /** As kubesweep's own identity. */
  ownCluster: Cluster;
  signal: AbortSignal;
}

export async function record({ host, run, task, now }: StageContext, entries: Entry[]): Promise<void> {
  if (entries.length === 0) return;
  await host.store.putEntries(task, entries);
  host.onOutcomes?.(
    run,
    entries.filter(({ outcome }) => outcome !== "planned"),
    now(),
  );
}

/** What, if anything, forbids this host to delete right now. */
export async function brakeOf(host: Host): Promise<"paused" | "report-only" | undefined> {
  if (host.reportOnly) return "report-only";
  return (await host.isPaused?.()) ? "paused" : undefined;
}
