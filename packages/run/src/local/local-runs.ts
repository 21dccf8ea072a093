import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Backups, FileVault, loadBackupKey } from "@kubesweep/backup";
import type { Clusters } from "@kubesweep/kube";
import pMap from "p-map";
import { explain, type Forecaster } from "../explain/explain.ts";
import type { Host } from "../host.ts";
import { Executor, retryDelay, tasksInFlight } from "../machine/execute.ts";
import { StoredRuns } from "../machine/stored-runs.ts";
import type { Explanation, Question, Restoration, RestoreOptions } from "../model/answers.ts";
import type { Task } from "../model/run.ts";
import { standingsIn } from "../model/store.ts";
import { restore } from "../restore/restore.ts";
import { backupKeyFile, stateFolder } from "./folders.ts";
import { History } from "./history.ts";
import { LocalStore } from "./local-store.ts";

export interface LocalOptions {
  clusters: Clusters;
  concurrency: number;
  backupDir?: string;
  backupLimitBytes?: number;
  backupKey?: string;
  ownNamespace?: string;
  /** What else, beside policies, may take an object. */
  moreForecasts?: Forecaster;
}

const BACKUP_LIMIT_BYTES = 2 * 2 ** 30;

/** The in-process runner. */
export class LocalRuns extends StoredRuns {
  readonly #options: LocalOptions;
  readonly #host: Host;
  readonly #executor: Executor;
  /** By run id. */
  readonly #driving = new Map<Promise<void>, string>();

  constructor(options: LocalOptions) {
    super(new LocalStore(new History(join(stateFolder(), "runs"))));
    const backups = new Backups({
      vault: new FileVault(options.backupDir ?? join(stateFolder(), "backups")),
      standings: () => standingsIn(this.store),
      key: () => loadBackupKey(options.backupKey, backupKeyFile()),
      limitBytes: options.backupLimitBytes ?? BACKUP_LIMIT_BYTES,
    });
    this.#options = options;
    this.#host = { store: this.store, clusters: options.clusters, backups, ownNamespace: options.ownNamespace };
    this.#executor = new Executor(this.#host);
  }

  restore(id: string, options?: RestoreOptions): Promise<Restoration> {
    return restore(this.#host, id, options);
  }

  explain(question: Question): Promise<Explanation> {
    return explain(this.#host, question, { moreForecasts: this.#options.moreForecasts });
  }

  /** Cancels the runs under way, and waits until they have recorded what they did. */
  async close(): Promise<void> {
    await Promise.allSettled([...this.#driving.values()].map((id) => this.cancel(id)));
    await Promise.all(this.#driving.keys());
    await this.#options.clusters.close();
  }

  protected async dispatch(tasks: Task[]): Promise<void> {
    if (!tasks[0]) return;
    const driving: Promise<void> = this.#drive(tasks).finally(() => this.#driving.delete(driving));
    this.#driving.set(driving, tasks[0].runId);
  }

  async #drive(first: Task[]): Promise<void> {
    for (let tasks = first; tasks[0]; ) {
      const concurrency = tasksInFlight(tasks[0].stage, this.#options.concurrency);
      tasks = (await pMap(tasks, (task) => this.#execute(task), { concurrency })).flat();
    }
  }

  /** The executor ends the run itself when a task has had all its attempts. */
  async #execute(task: Task, attempt = 1): Promise<Task[]> {
    try {
      return await this.#executor.execute(task);
    } catch {
      await sleep(retryDelay(attempt));
      return this.#execute(task, attempt + 1);
    }
  }
}
