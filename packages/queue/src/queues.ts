import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { errorOf, StopError, type Task } from "@kubesweep/run";
import { type JobsOptions, Queue } from "bullmq";
import type { Redis } from "ioredis";
import {
  type Call,
  type CallResult,
  JOB_FORMAT,
  type JobData,
  QUEUE_NAMES,
  QUEUE_OF,
  type QueueName,
  type Subject,
  subjectKey,
} from "./jobs.ts";
import { PREFIX } from "./redis.ts";

/** The engine decides when a task has had enough attempts, so BullMQ's own count is out of reach. */
const RETRIED: JobsOptions = { attempts: 1000, backoff: { type: "custom" }, removeOnFail: true };
const RECENT = { count: 100, age: 3600 };
const LOWEST_PRIORITY = 2 ** 21 - 1;
export const CALL_PICKUP_MS = 15_000;

export type QueueDepth = Record<"waiting" | "active" | "delayed", number>;

export class Queues {
  readonly all: Record<QueueName, Queue<JobData>>;

  constructor(connection: Redis) {
    const open = (name: QueueName): [QueueName, Queue<JobData>] => {
      const queue = new Queue<JobData>(name, { connection, prefix: PREFIX, streams: { events: { maxLen: 100 } } });
      // The connection reports an outage once, for all its users.
      queue.on("error", () => undefined);
      return [name, queue];
    };
    this.all = Object.fromEntries(QUEUE_NAMES.map(open)) as Queues["all"];
  }

  /** The tasks of one step. Each run's first tasks go before any run's later ones, so a large run starves no small one. */
  async dispatch(tasks: Task[]): Promise<void> {
    if (!tasks[0]) return;
    const queue = this.all[QUEUE_OF[tasks[0].stage]];
    // A task that is queued already is not queued twice. A finished job of an earlier run with this id would pass for it.
    const finished = new Set(await queue.getRanges(["completed"], 0, -1));
    const inTheWay = tasks.map(jobIdOf).filter((id) => finished.has(id));
    await Promise.all(inTheWay.map((id) => queue.remove(id)));
    await queue.addBulk(
      tasks.map((task) => ({
        name: task.stage,
        data: { format: JOB_FORMAT, type: "task", task },
        opts: {
          ...RETRIED,
          jobId: jobIdOf(task),
          priority: Math.min(task.index + 1, LOWEST_PRIORITY),
          removeOnComplete: RECENT,
        },
      })),
    );
  }

  /** A subject has one job at a time, so it is never reconciled twice at once. */
  async reconcile(subjects: Subject[]): Promise<void> {
    if (subjects.length === 0) return;
    await this.all.lifecycle.addBulk(
      subjects.map((subject) => ({
        name: subject.kind,
        data: { format: JOB_FORMAT, type: "reconcile", subject },
        opts: { ...RETRIED, jobId: subjectKey(subject), removeOnComplete: true },
      })),
    );
  }

  /** Has a worker make the call, and returns its value or throws its error. */
  async call<T>(call: Call): Promise<T> {
    const { lifecycle } = this.all;
    const jobId = `${call.type}-${randomUUID()}`;
    await lifecycle.add(
      call.type,
      { format: JOB_FORMAT, ...call },
      { jobId, lifo: true, removeOnComplete: RECENT, removeOnFail: RECENT },
    );
    const pickUpBy = performance.now() + CALL_PICKUP_MS;
    try {
      for (;;) {
        await sleep(25);
        const job = await lifecycle.getJob(jobId);
        if (!job) throw new StopError("error", `The ${call.type} was lost, because Redis was wiped.`);
        if (!job.processedOn && performance.now() > pickUpBy) {
          throw noWorker(call.type);
        }
        if (!job.finishedOn) continue;
        const result: CallResult<T> | null = job.returnvalue;
        if (result && "value" in result) return result.value;
        throw errorOf(result?.problem ?? { reason: "error", message: job.failedReason });
      }
    } finally {
      await lifecycle.remove(jobId).catch(() => undefined);
    }
  }

  async depths(): Promise<Record<QueueName, QueueDepth>> {
    const depthOf = async (name: QueueName): Promise<[QueueName, QueueDepth]> => {
      const counts = await this.all[name].getJobCounts("waiting", "prioritized", "active", "delayed");
      const { waiting = 0, prioritized = 0, active = 0, delayed = 0 } = counts;
      return [name, { waiting: waiting + prioritized, active, delayed }];
    };
    return Object.fromEntries(await Promise.all(QUEUE_NAMES.map(depthOf))) as Record<QueueName, QueueDepth>;
  }

  async close(): Promise<void> {
    await Promise.all(Object.values(this.all).map((queue) => queue.close()));
  }
}

export function noWorker(work: string): StopError {
  return new StopError("unreachable", `No worker took the ${work}. Is one running?`);
}

function jobIdOf({ runId, step, index }: Task): string {
  return `${runId}-${step}-${index}`;
}
