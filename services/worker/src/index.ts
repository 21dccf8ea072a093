import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { loadBackupKey } from "@kubesweep/backup";
import { InputError } from "@kubesweep/policy";
import {
  agreeOnBackupKey,
  consume,
  explained,
  type JobData,
  Pause,
  type QueueName,
  sharedBudget,
} from "@kubesweep/queue";
import { backupKeyFile, Executor, type Host, tasksInFlight } from "@kubesweep/run";
import { repeat, type Service } from "@kubesweep/service";
import { type BackupSettings, openBackups, tendBackups } from "./backups.ts";
import { housekeeper } from "./housekeeping.ts";
import { lifecycle } from "./lifecycle.ts";
import { outcomeReporter } from "./outcomes.ts";

export interface WorkerSettings extends BackupSettings {
  concurrency: number;
  /** For each cluster, shared by all workers. 0 is unlimited. */
  qps: number;
  allowSink: string[];
}

/** Most of a lifecycle job is waiting: on Helm, on a sink. */
const LIFECYCLE_JOBS = 32;
const DISCOVERY_JOBS = 8;

/** Executes the jobs of all four queues. */
export function worker(settings: WorkerSettings): Service {
  return async (runtime) => {
    const { log, signal, warn } = runtime;
    const { namespace, reportOnly = false } = runtime.settings;
    const { concurrency, qps } = settings;
    const allowedSinks = settings.allowSink.map(parseOrigin);
    const backend = await runtime.openBackend({ patient: true });
    const { redis, store, queues, activity } = backend;
    const clusters = runtime.openClusters({ concurrency, budget: (server) => sharedBudget(redis, server, qps) });
    await clusters.get();
    const key = await loadBackupKey(settings.backupKey, backupKeyFile());
    await agreeOnBackupKey(redis, key.id);

    const pause = new Pause(redis, clusters, namespace);
    const host: Host = {
      store,
      clusters,
      backups: await openBackups(settings, key, runtime, backend),
      ownNamespace: namespace,
      reportOnly,
      isPaused: () => pause.isPaused(),
      onOutcomes: outcomeReporter(runtime, backend),
    };

    const executor = new Executor(host);
    const { reconcile, answer } = lifecycle(runtime, host, backend, allowedSinks);
    const self = {
      id: randomUUID().slice(0, 8),
      host: hostname(),
      startedAt: new Date().toISOString(),
      reportOnly,
      active: 0,
    };
    const handle = async (job: JobData): Promise<unknown> => {
      self.active++;
      try {
        if (job.type === "task") return await queues.dispatch(await executor.execute(job.task, signal));
        return await (job.type === "reconcile" ? reconcile(job.subject) : answer(job));
      } finally {
        self.active--;
      }
    };
    const slots: Record<QueueName, number> = {
      discovery: DISCOVERY_JOBS,
      mark: tasksInFlight("mark", concurrency),
      sweep: tasksInFlight("sweep", concurrency),
      lifecycle: LIFECYCLE_JOBS,
    };
    const consumers = Object.entries(slots).map(([queue, jobs]) =>
      consume(redis, queue as QueueName, jobs, handle, (error, job) =>
        log.warn({ queue, job, error: explained(error).message }, job ? "job will be tried again" : "queue trouble"),
      ),
    );

    void repeat(100, signal, () => backend.agenda.enqueueDue(), warn("could not queue what is due"));
    void repeat(1000, signal, housekeeper(backend, pause), warn("could not look after runs"));
    void repeat(1000, signal, () => tendBackups(host, backend), warn("could not look after backups"));
    void repeat(
      2000,
      signal,
      () => Promise.all([activity.heartbeat(self), agreeOnBackupKey(redis, key.id)]),
      warn("heartbeat failed"),
    );
    return {
      async drain() {
        const closed = Promise.all(consumers.map((consumer) => consumer.close()));
        // Closing waits for Redis, which is worth it only for a job that has something to record.
        if (redis.status === "ready" || self.active > 0) await closed;
        if (redis.status === "ready") await activity.signOff(self.id);
      },
    };
  };
}

function parseOrigin(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.pathname !== "/") {
    throw new InputError(
      `--allow-sink takes an origin with no path, such as https://hooks.example.com, not "${text}".`,
    );
  }
  return decodeURIComponent(url.origin);
}
