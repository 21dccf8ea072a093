import { setTimeout as sleep } from "node:timers/promises";
import { retryDelay } from "@kubesweep/run";
import { Worker } from "bullmq";
import type { Redis } from "ioredis";
import { JOB_FORMAT, type JobData, type QueueName } from "./jobs.ts";
import { explained, PREFIX } from "./redis.ts";

export interface Consumer {
  /** Takes no more jobs, and resolves when those in hand are done. */
  close(): Promise<void>;
}

/** A dead worker's jobs are taken over within a lock and two stall checks. BullMQ's defaults take a minute. */
const LOCK_MS = 8000;
const STALL_CHECK_MS = 3000;
const REST_MS = 1000;
const REPEAT_TROUBLE_MS = 60_000;

/** A job whose `handle` throws is tried again, with back-off. `onFailure` gets no job for a fault of the queue itself. */
export function consume(
  connection: Redis,
  name: QueueName,
  concurrency: number,
  handle: (data: JobData) => Promise<unknown>,
  onFailure: (error: Error, data?: JobData) => void,
): Consumer {
  const worker = new Worker<JobData>(
    name,
    ({ data }) => {
      // Left for a newer worker, in the middle of an upgrade.
      if (data.format !== JOB_FORMAT) throw new Error(`job format ${data.format} needs a newer kubesweep`);
      return handle(data);
    },
    {
      connection,
      prefix: PREFIX,
      concurrency,
      lockDuration: LOCK_MS,
      stalledInterval: STALL_CHECK_MS,
      // By default a second stall fails a job, whatever its attempts.
      maxStalledCount: 1000,
      runRetryDelay: 1000,
      settings: { backoffStrategy: retryDelay },
    },
  );
  worker.on("failed", (job, error) => onFailure(error, job?.data));

  let told = { message: "", at: 0 };
  worker.on("error", (error) => {
    void rest(worker);
    const { message } = explained(error);
    if (connection.status !== "ready" || (message === told.message && Date.now() - told.at < REPEAT_TROUBLE_MS)) return;
    told = { message, at: Date.now() };
    onFailure(error);
  });
  return worker;
}

/**
 * When Redis refuses a write, BullMQ asks for the next job in a tight loop, and its check for dead workers' jobs ends
 * for good. A pause breaks the loop, and resuming starts the check again.
 */
async function rest(worker: Worker<JobData>): Promise<void> {
  if (worker.isPaused()) return;
  await worker.pause(true);
  await sleep(REST_MS, undefined, { ref: false });
  if (!worker.closing) await worker.resume();
}
