import {
  type Explanation,
  type Question,
  type Restoration,
  type RestoreOptions,
  StoredRuns,
  type Task,
} from "@kubesweep/run";
import type { Backend } from "./backend.ts";

/** The submitting side of the BullMQ runner. Workers execute what it queues. */
export class QueueRuns extends StoredRuns {
  readonly #backend: Backend;

  constructor(backend: Backend) {
    super(backend.store, { rediscover: true });
    this.#backend = backend;
  }

  restore(id: string, options: RestoreOptions = {}): Promise<Restoration> {
    return this.#backend.queues.call({ type: "restore", id, options });
  }

  explain(question: Question): Promise<Explanation> {
    return this.#backend.queues.call({ type: "explain", question });
  }

  close(): Promise<void> {
    return this.#backend.close();
  }

  protected dispatch(tasks: Task[]): Promise<void> {
    // The run is stored, so workers will queue its tasks. An error would tell the caller that it won't run.
    return this.#backend.queues.dispatch(tasks).catch(() => undefined);
  }
}
