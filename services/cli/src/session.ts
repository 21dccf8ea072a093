import type { Clusters } from "@kubesweep/kube";
import { InputError, parseDuration, shellWord } from "@kubesweep/policy";
import type { Runs } from "@kubesweep/run";
import type { TargetFlags } from "./flags.ts";
import { openLocal } from "./local.ts";

/** Where a command's runs are executed. */
export interface Session {
  runs: Runs;
  /** Undefined with --remote, which reads no kubeconfig. */
  clusters?: Clusters;
  /** The flags that a later command needs to find these runs again, ready to append. */
  again: string;
}

export async function openSession(flags: TargetFlags): Promise<Session> {
  if (flags.remote) {
    const { RemoteRuns } = await import("@kubesweep/api/client");
    return {
      runs: new RemoteRuns(flags.remote, process.env.KUBESWEEP_TOKEN),
      again: ` --remote ${shellWord(flags.remote)}`,
    };
  }
  const { kubeconfig, as, concurrency, qps, backupDir, backupStore, backupDays, backupLimit } = flags;
  const requestTimeoutMs = timeoutOf(flags.requestTimeout);
  const again = Object.entries({ kubeconfig, as, "backup-dir": backupDir, "backup-store": backupStore }).map(
    ([name, value]) => (value ? ` --${name} ${shellWord(value)}` : ""),
  );
  const context = flags.context?.[0];
  return {
    ...(await openLocal({
      kubeconfig,
      context,
      as,
      concurrency,
      qps,
      requestTimeoutMs,
      backupDir,
      backupStore,
      backupDays,
      backupLimitBytes: backupLimit,
      readsOnce: true,
    })),
    again: again.join(""),
  };
}

export function timeoutOf(text: string | undefined): number | undefined {
  const ms = text === undefined ? undefined : parseDuration(text);
  if (ms !== undefined && (ms < 1 || ms > 3_600_000))
    throw new InputError("--request-timeout must be between 1ms and 1h.");
  return ms;
}

/** For commands that work on one cluster. */
export function onlyContext({ context = [] }: TargetFlags): string | undefined {
  if (context.length > 1) throw new InputError("This command takes one --context.");
  return context[0];
}
