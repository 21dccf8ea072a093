import type { Cluster } from "@kubesweep/kube";
import { repeat, type Service } from "@kubesweep/service";
import { startSession } from "./session.ts";

/** Turns policies, ConditionalTTLs and cluster events into jobs. Two may run at once: all that it writes is idempotent. */
export const watcher: Service = async (runtime) => {
  const { redis, agenda, epoch } = await runtime.openBackend({ patient: true });
  const clusters = runtime.openClusters();
  await clusters.get();

  let session: { stop: AbortController; epoch: string | null; cluster: Cluster } | undefined;
  let reconnected = false;
  // A Redis that restarted may have lost its last writes, though not the epoch.
  redis.on("ready", () => {
    reconnected = true;
  });

  async function keepSession(): Promise<void> {
    const now = { epoch: await epoch(), cluster: await clusters.get() };
    if (runtime.signal.aborted || (session?.epoch === now.epoch && session.cluster === now.cluster && !reconnected))
      return;
    if (session) runtime.log.info("Redis or the kubeconfig has changed: rebuilding every schedule and timer");
    reconnected = false;
    session?.stop.abort();
    session = { ...now, stop: new AbortController() };
    startSession(runtime, clusters, now.cluster, agenda, session.stop.signal);
  }

  void repeat(1000, runtime.signal, keepSession, runtime.warn("could not check Redis and the kubeconfig"));
  return { drain: async () => session?.stop.abort() };
};
