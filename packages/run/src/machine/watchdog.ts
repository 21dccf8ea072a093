import { setMaxListeners } from "node:events";
import { type Host, haltOf } from "../host.ts";
import type { Run, Task } from "../model/run.ts";

/**
 * Why a task must stop. `superseded`: its run has moved on, or is lost. `halted`: its step is cut short, by a cancel, a
 * failure or a pause. `draining`: another worker is to finish it.
 */
type Interruption = "superseded" | "halted" | "draining";

const CHECK_MS = 200;

/** Aborts one task within a moment of there being a reason to. */
export class Watchdog {
  readonly #controller = new AbortController();
  readonly signal = this.#controller.signal;
  readonly #host: Host;
  readonly #task: Task;
  readonly #draining: AbortSignal | undefined;
  #timer: NodeJS.Timeout | undefined;
  #interruption: Interruption | undefined;

  constructor(host: Host, task: Task, draining?: AbortSignal) {
    this.#host = host;
    this.#task = task;
    this.#draining = draining;
    setMaxListeners(0, this.signal);
  }

  get interruption(): Interruption | undefined {
    return this.#interruption;
  }

  /** Throws if the task must not begin, or if there is no telling. */
  async start(run: Run): Promise<void> {
    await this.#check(run);
    this.signal.throwIfAborted();
    // One check at a time, or they would pile up while the store is away. The batch in hand goes on then: it is small.
    this.#timer = setTimeout(async () => {
      await this.#host.store
        .get(run.id)
        .then((current) => this.#check(current))
        .catch(() => undefined);
      this.#timer?.refresh();
    }, CHECK_MS);
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  async #check(run: Run | undefined): Promise<void> {
    this.#interruption ??= await this.#interruptionOf(run);
    if (this.#interruption) this.#controller.abort();
  }

  async #interruptionOf(run: Run | undefined): Promise<Interruption | undefined> {
    if (run?.step !== this.#task.step) return "superseded";
    if (run.ending) return "halted";
    const { stage } = this.#task;
    if ((stage === "sweep" || stage === "restore") && this.#draining?.aborted) return "draining";
    return stage === "sweep" && (await haltOf(this.#host)) ? "halted" : undefined;
  }
}
