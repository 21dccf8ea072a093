import { hostname, userInfo } from "node:os";
import { Clusters, DEFAULT_CONCURRENCY, localBudget } from "@kubesweep/kube";
import { LocalRuns } from "@kubesweep/run";
import type { LocalSettings } from "./local-settings.ts";

/** The in-process runner, for the CLI and the library. */
export async function openLocal(
  settings: LocalSettings & { readsOnce?: boolean },
): Promise<{ runs: LocalRuns; clusters: Clusters }> {
  const { concurrency = DEFAULT_CONCURRENCY, qps = 0 } = settings;
  const clusters = new Clusters({ ...settings, concurrency, budget: () => localBudget(qps) });
  const runs = await LocalRuns.open({
    ...settings,
    clusters,
    concurrency,
    backupKey: settings.backupKey ?? process.env.KUBESWEEP_BACKUP_KEY,
    ownNamespace: process.env.KUBESWEEP_NAMESPACE,
    moreForecasts: async (subject) => (await import("@kubesweep/conditional-ttl")).conditionalTtlForecasts(subject),
  });
  return { runs, clusters };
}

export function whoAmI(): string {
  try {
    return `${userInfo().username}@${hostname()}`;
  } catch {
    // A container's user often has no name.
    return hostname();
  }
}
