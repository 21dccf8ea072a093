import type { Entry } from "@kubesweep/plan";
import type { Backend } from "@kubesweep/queue";
import { hasEnded, type Run } from "@kubesweep/run";
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";

/** Every label has a small, fixed set of values: none holds a name from a cluster. */
export class Metrics {
  readonly registry = new Registry();
  readonly #objects = this.#counter("objects_total", "Objects by what became of them, and why.", ["outcome", "reason"]);
  readonly #gaps = this.#counter("gaps_total", "Kinds and API groups that a run could not search.", ["reason"]);
  readonly #requests = this.#counter("api_requests_total", "Requests to API servers. Code 0 got no answer.", [
    "method",
    "code",
  ]);
  readonly #throttled = this.#counter("api_throttled_total", "Requests that an API server answered with 429.", []);
  readonly #evicted = this.#counter(
    "backups_evicted_total",
    "Backups that gave way to newer ones before their time.",
    [],
  );
  readonly #runTime = new Histogram({
    name: "kubesweep_run_duration_seconds",
    help: "From a run's request to its end.",
    labelNames: ["rule", "state"],
    buckets: [0.1, 0.5, 1, 5, 15, 60, 300, 1800],
    registers: [this.registry],
  });
  readonly #expiryLag = new Histogram({
    name: "kubesweep_expiry_lag_seconds",
    help: "From an object's expiry to its delete.",
    buckets: [0.5, 1, 2, 5, 15, 60, 300, 3600],
    registers: [this.registry],
  });

  constructor() {
    collectDefaultMetrics({ register: this.registry });
  }

  response(method: string, code: number): void {
    this.#requests.inc({ method, code });
    if (code === 429) this.#throttled.inc();
  }

  outcome({ outcome, reason, dueAt }: Entry, now: number): void {
    this.#objects.inc({ outcome, reason });
    if (outcome === "deleted" && reason === "expired" && dueAt) this.#expiryLag.observe((now - dueAt) / 1000);
  }

  evicted(): void {
    this.#evicted.inc();
  }

  settled({ state, policy, restores, requestedAt, finishedAt = Date.now(), gaps, cascaded }: Run): void {
    if (!hasEnded(state)) return;
    this.#runTime.observe({ rule: restores ? "restore" : policy.rule, state }, (finishedAt - requestedAt) / 1000);
    if (cascaded) this.#objects.inc({ outcome: "cascaded", reason: "cascade" }, cascaded);
    for (const { reason } of gaps) this.#gaps.inc({ reason });
  }

  /** Read from Redis at each scrape, so every process reports the same values: aggregate them with max. */
  watchQueues({ redis, queues }: Backend): void {
    new Gauge({
      name: "kubesweep_queue_depth",
      help: "Jobs in each queue.",
      labelNames: ["queue", "state"],
      registers: [this.registry],
      async collect() {
        this.reset();
        const depths = redis.status === "ready" ? await queues.depths().catch(() => ({})) : {};
        for (const [queue, depth] of Object.entries<Record<string, number>>(depths)) {
          for (const [state, jobs] of Object.entries(depth)) this.set({ queue, state }, jobs);
        }
      },
    });
  }

  #counter(name: string, help: string, labelNames: string[]): Counter {
    return new Counter({ name: `kubesweep_${name}`, help, labelNames, registers: [this.registry] });
  }
}
