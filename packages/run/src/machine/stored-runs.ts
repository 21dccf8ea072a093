import { createHash } from "node:crypto";
import { contextsOf, InputError, type Policy, type PolicyInput, parsePolicy } from "@kubesweep/policy";
import type { Explanation, Question, Restoration, RestoreOptions } from "../model/answers.ts";
import { errorOf, RunStateError } from "../model/errors.ts";
import { isSettled, type Report } from "../model/report.ts";
import { restorationOf, wasRefused } from "../model/restoration.ts";
import type { Task } from "../model/run.ts";
import { follow, type ReportQuery, type Runs, type Submission, type SubmitOptions } from "../model/runs.ts";
import type { RunStore } from "../model/store.ts";
import { parseObjectName } from "../restore/inventory.ts";
import { approveRun, newRunId, requireRun, startRun, stopRun } from "./machine.ts";
import { Reporter } from "./reporter.ts";

const RUNS_LISTED = 100;
const RESTORE: Policy = { name: "restore", rule: "select", backup: false };

/** `Runs` over a store. A runner adds how tasks get executed, and `explain`, which needs a cluster. */
export abstract class StoredRuns implements Runs {
  protected readonly store: RunStore;
  readonly #reporter: Reporter;
  readonly #rediscover: boolean;

  /** `rediscover` is for a runner whose cache of kinds its callers don't own, and so can't know to be stale. */
  constructor(store: RunStore, { rediscover = false }: { rediscover?: boolean } = {}) {
    this.#rediscover = rediscover;
    this.store = store;
    this.#reporter = new Reporter(store, (id) => this.hasBackup(id));
  }

  protected abstract dispatch(tasks: Task[]): Promise<void>;
  protected abstract hasBackup(id: string): Promise<boolean>;
  abstract explain(question: Question): Promise<Explanation>;
  abstract close(): Promise<void>;

  async submit(input: PolicyInput, options: SubmitOptions & { requestedAt?: number } = {}): Promise<Submission> {
    const { idempotencyKey, requestedBy = "unknown", requestedAt = Date.now() } = options;
    const policy = await parsePolicy(input);
    if (!policy.action) throw new InputError("The policy needs an action: report, approve or delete.");
    if (policy.suspend) throw new InputError(`The policy ${policy.name} is suspended. Remove suspend to run it.`);
    const contexts = contextsOf(policy);
    const runs = await Promise.all(
      contexts.map(async (context, index) => ({
        id: idempotencyKey === undefined ? newRunId() : await this.#idFor(idempotencyKey, index),
        context,
      })),
    );
    const fingerprint = idempotencyKey === undefined ? undefined : digest(policy);
    const common = { policy, requestedBy, requestedAt, fingerprint, rediscover: this.#rediscover };
    for (const { id, context } of runs) {
      const tasks = await startRun(this.store, { ...common, id, context });
      if (tasks.length === 0 && (await this.store.get(id))?.fingerprint !== fingerprint) {
        throw new RunStateError("That idempotency key was used for another policy. Use a new key.");
      }
      await this.dispatch(tasks);
    }
    const ids = runs.map(({ id }) => id);
    return { id: ids[0] as string, ids };
  }

  async get(id: string, query: ReportQuery = {}): Promise<Report> {
    const deadline = performance.now() + (query.waitMs ?? 0);
    for (;;) {
      const run = await requireRun(this.store, id);
      const left = deadline - performance.now();
      if (isSettled(run.state) || left <= 0) return this.#reporter.report(run, query);
      await this.store.changed(id, left);
    }
  }

  async list({ policy, limit = RUNS_LISTED }: { policy?: string; limit?: number } = {}): Promise<Report[]> {
    const runs = (await this.store.list({ policy, limit })).filter(({ restores }) => !restores?.dryRun);
    return Promise.all(runs.map((run) => this.#reporter.report(run, { limit: 0 })));
  }

  async startRestore(
    id: string,
    { objects, dryRun, context, requestedBy = "unknown" }: RestoreOptions = {},
  ): Promise<Submission> {
    objects?.forEach(parseObjectName);
    const request = {
      id: newRunId(),
      policy: RESTORE,
      restores: { id, objects, dryRun },
      context,
      requestedBy,
      requestedAt: Date.now(),
    };
    await this.dispatch(await startRun(this.store, request));
    return { id: request.id, ids: [request.id] };
  }

  async restore(id: string, options: RestoreOptions = {}): Promise<Restoration> {
    const started = await this.startRestore(id, options);
    await follow(this, started.id);
    const report = await this.get(started.id);
    // Neither changed anything, and what was asked is answered here.
    if (options.dryRun || wasRefused(report)) await this.store.remove(started.id);
    if (report.stop) throw errorOf(report.stop);
    return restorationOf(report);
  }

  async approve(id: string): Promise<void> {
    await this.dispatch(await approveRun(this.store, id));
  }

  async cancel(id: string): Promise<void> {
    await stopRun(this.store, id, "cancelled", { reason: "cancelled", message: "The run was cancelled." });
  }

  /** The key is the id, so it is remembered for as long as its run. A backup that has outlived its record keeps its id. */
  async #idFor(key: string, index: number): Promise<string> {
    for (let reuses = 0; ; reuses++) {
      const id = digest(reuses === 0 ? [key, index] : [key, index, reuses]).slice(0, 16);
      if ((await this.store.get(id)) || !(await this.hasBackup(id))) return id;
    }
  }
}

function digest(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex");
}
