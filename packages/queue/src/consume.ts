import { retryDelay } from "@kubesweep/engine";
import { Worker } from "bullmq";
import type { Redis } from "ioredis";
import { JOB_FORMAT, type JobData, type QueueName } from "./jobs.ts";
import { PREFIX } from "./redis.ts";

export interface Consumer {
  /** Takes no more jobs, and resolves when those in hand are done. */
  close(): Promise<void>;
}

/** A dead worker's jobs are taken over within a lock and two stall checks. BullMQ's defaults take a minute. */
const LOCK_MS = 8000;
const STALL_CHECK_MS = 3000;

/** A job whose `handle` throws is tried again, with back-off. */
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
  worker.on("error", (error) => connection.status === "ready" && onFailure(error));
  return worker;
}
