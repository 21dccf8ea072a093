import { setTimeout as sleep } from "node:timers/promises";
import {
  type Explanation,
  type Question,
  type RestoreOptions,
  StoredRuns,
  type Submission,
  type Task,
} from "@kubesweep/run";
import type { Backend } from "./backend.ts";
import { CALL_PICKUP_MS, noWorker } from "./queues.ts";

/** The submitting side of the BullMQ runner. Workers execute what it queues. */
export class QueueRuns extends StoredRuns {
  readonly #backend: Backend;

  constructor(backend: Backend) {
    super(backend.store, { rediscover: true });
    this.#backend = backend;
  }

  /** A restore that waited in the queue for hours would surprise whoever had given up on it. */
  override async startRestore(id: string, options: RestoreOptions = {}): Promise<Submission> {
    const giveUpAt = performance.now() + CALL_PICKUP_MS;
    while ((await this.#backend.activity.workers()).length === 0) {
      if (performance.now() > giveUpAt) throw noWorker("restore");
      await sleep(100);
    }
    return super.startRestore(id, options);
  }

  explain(question: Question): Promise<Explanation> {
    return this.#backend.queues.call({ type: "explain", question });
  }

  close(): Promise<void> {
    return this.#backend.close();
  }

  protected hasBackup(id: string): Promise<boolean> {
    return this.#backend.ledger.has(id);
  }

  protected dispatch(tasks: Task[]): Promise<void> {
    // The run is stored, so workers will queue its tasks. An error would tell the caller that it won't run.
    return this.#backend.queues.dispatch(tasks).catch(() => undefined);
  }
}
