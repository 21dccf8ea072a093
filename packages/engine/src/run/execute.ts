import { ClusterError } from "@kubesweep/kube";
import type { Wanted } from "@kubesweep/policy";
import QuickLRU from "quick-lru";
import type { RunContext, Scope } from "../context.ts";
import { brakeOf, type Host, type StageContext } from "../host.ts";
import { openInquiry } from "../inquiry.ts";
import { resolveScope } from "../scope/resolve.ts";
import { BATCH_SIZE } from "../stages/batch.ts";
import { mark } from "../stages/mark.ts";
import { setPlanAside } from "../stages/replan.ts";
import { review } from "../stages/review.ts";
import { save } from "../stages/save.ts";
import { schedule } from "../stages/schedule.ts";
import { sweep } from "../stages/sweep.ts";
import { StopError, stopFor } from "./errors.ts";
import { advance, completeTask, stopRun } from "./machine.ts";
import { afterDiscover, afterReview, afterSchedule, type Move } from "./moves.ts";
import type { Run, Stage, Task, Work } from "./run.ts";
import { Watchdog } from "./watchdog.ts";

/** With `retryDelay`, about two minutes: long enough for an API server to restart. */
const ATTEMPTS = 14;

export function retryDelay(attempt: number): number {
  return Math.min(500 * 2 ** attempt, 10_000);
}

/** How many tasks of a stage a runner should execute at once, to keep `concurrency` requests in flight. */
export function tasksInFlight(stage: Stage, concurrency: number): number {
  return stage === "save" || stage === "sweep" ? Math.ceil(concurrency / BATCH_SIZE) + 2 : concurrency;
}

/** Executes tasks, for any runner. */
export class Executor {
  readonly #host: Host;
  readonly #contexts = new QuickLRU<string, Promise<RunContext>>({ maxSize: 16, maxAge: 60_000 });

  constructor(host: Host) {
    this.#host = host;
  }

  /**
   * Returns the tasks that come next. If it throws, the runner executes the task again after `retryDelay`. Once
   * `draining` aborts, a sweep records what went and throws. Any other task loses nothing if its process ends.
   */
  async execute(task: Task, draining?: AbortSignal): Promise<Task[]> {
    const { store } = this.#host;
    const claim = await store.claim(task);
    const run = claim && (await store.get(task.runId));
    if (!run) return [];

    const watchdog = new Watchdog(this.#host, task, draining);
    try {
      await watchdog.start(run);
      if (claim.attempt > ATTEMPTS)
        throw new Error(`its ${task.stage} task was begun ${ATTEMPTS} times and never ended`);
      const move = await this.#perform(run, task, claim.work, watchdog.signal);
      if (move) return await advance(store, task, () => move);
    } catch (error) {
      const { verdict } = watchdog;
      if (verdict === "superseded") return [];
      if (verdict === "draining" || (!verdict && claim.attempt < ATTEMPTS && this.#mayPass(error, run))) {
        // So that a cancel or a pause need not wait for the next attempt.
        await store.release(task, claim.attempt);
        throw verdict ? new Error("its worker is stopping") : error;
      }
      const stop = stopFor(error) ?? { reason: "error", message: `The run failed: ${(error as Error).message}` };
      await (verdict ? store.dropUnclaimed(task) : stopRun(store, run.id, "failed", stop));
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
    // By name once discovered, so that a change of the current context can't move a run to another cluster.
    const ownCluster = await host.clusters.get(run.cluster?.name ?? run.context);
    if (run.cluster && run.cluster.server !== ownCluster.server) {
      const change = `The context ${ownCluster.name} changed from ${run.cluster.server} to ${ownCluster.server} in mid-run.`;
      throw new StopError("error", `${change} Run it again.`);
    }
    const live = { host, run, task, ownCluster, cluster: ownCluster.as(run.as), now: () => ownCluster.now(), signal };

    if (work.stage === "discover") {
      const inquiry = { ...(await openInquiry(ownCluster, await this.#withWanted(run), host.ownNamespace)), ...live };
      const scope = await resolveScope(inquiry);
      if (run.round > 0) await setPlanAside({ ...inquiry, scope });
      await host.store.putData(task, `scope/${run.round}`, scope);
      const cluster = { name: ownCluster.name, server: ownCluster.server };
      return afterDiscover({ cluster, gaps: scope.gaps, notes: scope.notes }, scope.targets.length);
    }

    const context: StageContext = { ...(await this.#contextOf(run, live.ownCluster)), ...live };
    switch (work.stage) {
      case "mark":
        await mark(context, work.target);
        return undefined;
      case "review":
        return afterReview(run, await review(context), host.reportOnly === true);
      case "schedule": {
        const next = await schedule(context);
        return afterSchedule({ gaps: next.gaps }, next.work, await brakeOf(host));
      }
      case "save":
        await save(context, work);
        return undefined;
      case "sweep":
        await sweep(context, work.uids);
        return undefined;
    }
  }

  async #withWanted(run: Run): Promise<Run> {
    if (run.policy.rule !== "prune") return run;
    const [wanted] = await this.#host.store.data<Wanted[]>(run.id, ["wanted"]);
    if (!wanted) throw new Error("its manifest is no longer stored");
    return { ...run, policy: { ...run.policy, wanted } };
  }

  /** A run's tasks share one context, since a manifest or an expression takes a while to load. */
  #contextOf(run: Run, ownCluster: StageContext["ownCluster"]): Promise<RunContext> {
    const key = `${run.id}/${run.requestedAt}/${run.round}`;
    const load = async (): Promise<RunContext> => {
      const [scope] = await this.#host.store.data<Scope>(run.id, [`scope/${run.round}`]);
      if (!scope) throw new Error("its scope is no longer stored");
      return { ...(await openInquiry(ownCluster, await this.#withWanted(run), this.#host.ownNamespace)), scope };
    };
    const context = this.#contexts.get(key) ?? load();
    this.#contexts.set(key, context);
    context.catch(() => this.#contexts.delete(key));
    return context;
  }
}
