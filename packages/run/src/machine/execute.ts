import { type Cluster, ClusterError, NotSentError } from "@kubesweep/kube";
import { declarationOf } from "@kubesweep/policy";
import QuickLRU from "quick-lru";
import { type Host, haltOf } from "../host.ts";
import { StopError, stopFor } from "../model/errors.ts";
import type { Run, Stage, Task, Work } from "../model/run.ts";
import { closeRun } from "../record/close.ts";
import { noteAsTried } from "../record/went.ts";
import { restoreBatch } from "../restore/batch.ts";
import { ChunkCache } from "../restore/chunks.ts";
import { planRestore } from "../restore/plan.ts";
import { scheduleRestore } from "../restore/schedule.ts";
import { resolveScope } from "../scope/resolve.ts";
import { type RunContext, type RunSetup, setUp } from "../scope/setup.ts";
import { BATCH_SIZE } from "../stages/batch.ts";
import { mark } from "../stages/mark.ts";
import { review } from "../stages/review.ts";
import { save } from "../stages/save.ts";
import { schedule } from "../stages/schedule.ts";
import type { StageContext } from "../stages/stage.ts";
import { sweep } from "../stages/sweep.ts";
import { advance, completeTask, stopRun } from "./machine.ts";
import { afterDiscover, afterRestorePlan, afterReview, afterSchedule, type Move, nextRound } from "./moves.ts";
import { Watchdog } from "./watchdog.ts";

/** With `retryDelay`, about two minutes: long enough for an API server to restart. */
const ATTEMPTS = 14;

export function retryDelay(attempt: number): number {
  return Math.min(500 * 2 ** attempt, 10_000);
}

/** How many tasks of a stage a runner should execute at once, to keep `concurrency` requests in flight. */
export function tasksInFlight(stage: Stage, concurrency: number): number {
  return ["save", "sweep", "restore"].includes(stage) ? Math.ceil(concurrency / BATCH_SIZE) + 2 : concurrency;
}

/** Executes tasks, for any runner. */
export class Executor {
  readonly #host: Host;
  readonly #contexts = new QuickLRU<string, Promise<RunContext>>({ maxSize: 16, maxAge: 60_000 });

  readonly #chunks: ChunkCache;

  constructor(host: Host) {
    this.#host = host;
    this.#chunks = new ChunkCache(host.backups);
    host.store.closeRun = (run) => closeRun(host, run);
  }

  /**
   * Returns the tasks that come next. If it throws, the runner executes the task again after `retryDelay`. Once
   * `draining` aborts, a sweep records what went and throws. Any other task loses nothing if its process ends.
   */
  async execute(task: Task, draining?: AbortSignal): Promise<Task[]> {
    const { store } = this.#host;
    const begun = await store.begin(task);
    const run = begun && (await store.get(task.runId));
    if (!run) return [];

    if (begun.work.stage === "sweep" && begun.attempt > 1) await noteAsTried(store, task, begun.work.uids);

    const watchdog = new Watchdog(this.#host, task, draining);
    try {
      await watchdog.start(run);
      if (begun.attempt > ATTEMPTS)
        throw new Error(`its ${task.stage} task was begun ${ATTEMPTS} times and never ended`);
      const move = await this.#perform(run, task, begun.work, watchdog.signal);
      if (move) return await advance(store, task, () => move);
    } catch (error) {
      // A sweep whose evidence has gone stale ends its step, and the next one reads it again.
      const interruption = watchdog.interruption ?? (error instanceof NotSentError ? "halted" : undefined);
      if (interruption === "superseded") return [];
      if (interruption === "draining" || (!interruption && begun.attempt < ATTEMPTS && this.#mayPass(error, run))) {
        // So that a cancel or a pause need not wait for the next attempt.
        await store.release(task, begun.attempt);
        throw interruption ? new Error("its worker is stopping") : error;
      }
      const stop = stopFor(error) ?? { reason: "error", message: `The run failed: ${(error as Error).message}` };
      await (interruption ? store.dropWaiting(task) : stopRun(store, run.id, "failed", stop));
    } finally {
      watchdog.stop();
    }
    return completeTask(store, task);
  }

  /** A cluster that is down at the start is news. One that goes down in the middle is worth waiting for. */
  #mayPass(error: unknown, run: Run): boolean {
    if (error instanceof ClusterError) return error.reason === "unreachable" && run.step > 0;
    return !stopFor(error) && this.#host.store.mayBeAway;
  }

  async #perform(run: Run, task: Task, work: Work, signal: AbortSignal): Promise<Move | undefined> {
    const host = this.#host;
    if (run.restores && work.stage === "discover") return afterRestorePlan(await planRestore(host, run, task));
    // By name once discovered, so that a change of the current context can't move a run to another cluster.
    const own = await host.clusters.get(run.cluster?.name ?? run.context);
    if (run.cluster && run.cluster.server !== own.server) {
      const change = `The context ${own.name} changed from ${run.cluster.server} to ${own.server} in mid-run.`;
      throw new StopError("error", `${change} Run it again.`);
    }
    if (run.isOutdated) return nextRound(run);
    if (work.stage === "restore") {
      await restoreBatch(
        { host, run, task, own, cluster: own.as(run.source?.as), signal, chunks: this.#chunks },
        work.uids,
      );
      return undefined;
    }
    if (run.restores) return afterSchedule({ status: {}, work: await scheduleRestore(host.store, run) }, undefined);
    const live = { host, run, task, own, cluster: own.as(run.as), signal };

    if (work.stage === "discover") {
      const scope = await resolveScope({ ...(await this.#setUp(run, own)), ...live });
      await host.store.putData(task, `scope/${run.round}`, scope);
      const cluster = { name: own.name, server: own.server };
      return afterDiscover({ cluster, gaps: scope.gaps, notes: scope.notes }, scope.lists.length);
    }

    const context: StageContext = { ...(await this.#contextOf(run, own)), ...live };
    switch (work.stage) {
      case "mark":
        await mark(context, work.list);
        return undefined;
      case "review":
        return afterReview(run, await review(context), host.reportOnly === true);
      case "schedule":
        return afterSchedule(await schedule(context), await haltOf(host));
      case "save":
        await save(context, work);
        return undefined;
      case "sweep":
        await sweep(context, work.uids);
        return undefined;
    }
  }

  /** The manifest is stored apart from the run. */
  async #setUp(run: Run, own: Cluster): Promise<RunSetup> {
    const { store, ownNamespace } = this.#host;
    if (!declarationOf(run.policy.rule).fields?.includes("wanted")) return setUp(own, run, ownNamespace);
    const [wanted] = await store.data(run.id, ["wanted"]);
    if (!wanted) throw new Error("its manifest is no longer stored");
    return setUp(own, { ...run, policy: { ...run.policy, wanted } }, ownNamespace);
  }

  /** A run's tasks share one context, since a manifest or an expression takes a while to load. */
  #contextOf(run: Run, own: Cluster): Promise<RunContext> {
    const key = `${run.id}/${run.requestedAt}/${run.round}`;
    const load = async (): Promise<RunContext> => {
      const [scope] = await this.#host.store.data(run.id, [`scope/${run.round}`]);
      if (!scope) throw new Error("its scope is no longer stored");
      return { ...(await this.#setUp(run, own)), scope };
    };
    const context = this.#contexts.get(key) ?? load();
    this.#contexts.set(key, context);
    context.catch(() => this.#contexts.delete(key));
    return context;
  }
}
