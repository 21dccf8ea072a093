import { setTimeout as sleep } from "node:timers/promises";
import { NotSentError } from "./errors.ts";

/** Reserves the next turn to send a request, and returns the milliseconds until it. */
export type Budget = () => number | Promise<number>;

/** How far a budget may fall behind and then catch up, since timers are coarser than the gap between requests. */
export const BUDGET_SLACK_MS = 50;

/** A budget for one process. 0 is unlimited. */
export function localBudget(qps: number): Budget | undefined {
  if (qps === 0) return undefined;
  let nextTurn = Number.NEGATIVE_INFINITY;
  return () => {
    const now = performance.now();
    const turn = Math.max(nextTurn, now - BUDGET_SLACK_MS);
    nextTurn = turn + 1000 / qps;
    return turn - now;
  };
}

const SLOW_DOWN_SPACING_MS = 500;

/** Bounds the requests in flight and their rate. A 429 halves the bound, and successes win it back. */
export class Throttle {
  readonly #ceiling: number;
  readonly #budget: Budget | undefined;
  readonly #waiting: (() => void)[] = [];
  #limit: number;
  #inFlight = 0;
  #slowedAt = Number.NEGATIVE_INFINITY;

  constructor(concurrency: number, budget?: Budget) {
    this.#ceiling = concurrency;
    this.#limit = concurrency;
    this.#budget = budget;
  }

  /** `send` is never called once `signal` has aborted. `maySend` is asked when its turn comes, before it spends budget. */
  async run<T>(send: () => Promise<T>, signal?: AbortSignal, maySend?: () => boolean): Promise<T> {
    await new Promise<void>((admit) => {
      this.#waiting.push(admit);
      this.#admit();
    });
    try {
      signal?.throwIfAborted();
      if (maySend?.() === false) throw new NotSentError();
      const wait = this.#budget ? await this.#budget() : 0;
      if (wait >= 1) await sleep(wait, undefined, { signal });
      signal?.throwIfAborted();
      return await send();
    } finally {
      this.#inFlight--;
      this.#admit();
    }
  }

  slowDown(): void {
    // The 429s of one burst are one signal.
    if (performance.now() - this.#slowedAt < SLOW_DOWN_SPACING_MS) return;
    this.#slowedAt = performance.now();
    this.#limit = Math.max(1, this.#limit / 2);
  }

  speedUp(): void {
    this.#limit = Math.min(this.#ceiling, this.#limit + 1 / this.#limit);
  }

  #admit(): void {
    while (this.#waiting.length > 0 && this.#inFlight + 1 <= this.#limit) {
      this.#inFlight++;
      this.#waiting.shift()?.();
    }
  }
}
