import type { Backups } from "@kubesweep/backup";
import type { Clusters } from "@kubesweep/kube";
import type { Entry } from "@kubesweep/plan";
import type { Run } from "./model/run.ts";
import type { RunStore } from "./model/store.ts";

/** What a runner provides. */
export interface Host {
  store: RunStore;
  clusters: Clusters;
  backups: Backups;
  /** Where kubesweep is installed: a system namespace to its guards. */
  ownNamespace?: string;
  reportOnly?: boolean;
  isPaused?(): Promise<boolean>;
  /** Told of the objects that are kept, have gone or have failed. `now` is the API server's time. */
  onOutcomes?(run: Run, entries: Entry[], now: number): void;
}

export type Halt = "paused" | "report-only";

/** What, if anything, forbids this host to delete right now. */
export async function haltOf(host: Host): Promise<Halt | undefined> {
  if (host.reportOnly) return "report-only";
  return (await host.isPaused?.()) ? "paused" : undefined;
}
