import { DEFAULT_CONCURRENCY } from "@kubesweep/kube";
import { type Service, serve } from "@kubesweep/service";
import type { ServiceFlags, ServiceName } from "../flags.ts";
import { timeoutOf } from "../session.ts";
import { interruption } from "../signals.ts";

const LOADERS: Record<ServiceName, (flags: ServiceFlags) => Promise<Service>> = {
  api: async () => (await import("@kubesweep/api")).api({ token: process.env.KUBESWEEP_TOKEN }),
  watcher: async () => (await import("@kubesweep/watcher")).watcher,
  worker: async ({
    concurrency = DEFAULT_CONCURRENCY,
    qps = 500,
    backupStore,
    backupDays,
    backupLimit,
    allowSink = [],
  }) =>
    (await import("@kubesweep/worker")).worker({
      concurrency,
      qps,
      allowSink,
      backupStore,
      backupDays,
      backupLimitBytes: backupLimit,
      backupKey: process.env.KUBESWEEP_BACKUP_KEY,
    }),
};

export async function runServices(names: ServiceName[], flags: ServiceFlags): Promise<void> {
  const signal = interruption();
  const cluster = {
    kubeconfig: flags.kubeconfig,
    context: flags.context,
    requestTimeoutMs: timeoutOf(flags.requestTimeout),
  };
  await serve({ ...flags, cluster }, await Promise.all(names.map((name) => LOADERS[name](flags))), signal);
}
