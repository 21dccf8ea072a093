import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Backups, DEFAULT_BACKUP_DAYS, FileVault, ListedLedger, loadBackupKey, openStore } from "@kubesweep/backup";
import type { Clusters } from "@kubesweep/kube";
import { InputError } from "@kubesweep/policy";
import pMap from "p-map";
import { explain, type Forecaster } from "../explain/explain.ts";
import type { Host } from "../host.ts";
import { Executor, retryDelay, tasksInFlight } from "../machine/execute.ts";
import { StoredRuns } from "../machine/stored-runs.ts";
import type { Explanation, Question } from "../model/answers.ts";
import { hasEnded } from "../model/report.ts";
import type { Task } from "../model/run.ts";
import { Archive } from "../record/archive.ts";
import { holderOf } from "../record/went.ts";
import { backupKeyFile, stateFolder } from "./folders.ts";
import { History } from "./history.ts";
import { LocalStore } from "./local-store.ts";

export interface LocalOptions {
  clusters: Clusters;
  concurrency: number;
  backupDir?: string;
  backupStore?: string;
  backupDays?: number;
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
  readonly #shelf: { close(): void } | undefined;
  readonly #executor: Executor;
  /** By run id. */
  readonly #driving = new Map<Promise<void>, string>();

  private constructor(options: LocalOptions, host: Host, shelf: { close(): void } | undefined) {
    super(host.store);
    this.#options = options;
    this.#host = host;
    this.#shelf = shelf;
    this.#executor = new Executor(host);
  }

  static async open(options: LocalOptions): Promise<LocalRuns> {
    const { clusters, ownNamespace, backupStore, backupDir, backupDays: days } = options;
    if (backupStore !== undefined && backupDir !== undefined)
      throw new InputError("Give only one of --backup-store and --backup-dir.");
    const shelf = backupStore === undefined ? undefined : await openStore(backupStore);
    const vault = shelf ?? new FileVault(backupDir ?? join(stateFolder(), "backups"));
    const backups: Backups = new Backups({
      vault,
      shelf,
      ledger: new ListedLedger(vault, async () => new Map((await store.list()).map((run) => [run.id, holderOf(run)]))),
      key: () => loadBackupKey(options.backupKey, backupKeyFile()),
      limitBytes: options.backupLimitBytes ?? (shelf ? Number.POSITIVE_INFINITY : BACKUP_LIMIT_BYTES),
      days,
      underWay: async () => new Set((await store.list()).flatMap(({ id, state }) => (hasEnded(state) ? [] : id))),
      onDropped: async ({ runId }, why) => (why === "expired" ? store.remove(runId) : undefined),
    });
    const store: LocalStore = new LocalStore(
      new History(join(stateFolder(), "runs"), days ?? DEFAULT_BACKUP_DAYS, (id) => backups.has(id)),
      new Archive(backups),
    );
    return new LocalRuns(options, { store, clusters, backups, ownNamespace }, shelf);
  }

  explain(question: Question): Promise<Explanation> {
    return explain(this.#host, question, { moreForecasts: this.#options.moreForecasts });
  }

  /** Cancels the runs under way, and waits until they have recorded what they did. */
  async close(): Promise<void> {
    await Promise.allSettled([...this.#driving.values()].map((id) => this.cancel(id)));
    await Promise.all(this.#driving.keys());
    await this.#options.clusters.close();
    this.#shelf?.close();
  }

  protected hasBackup(id: string): Promise<boolean> {
    return this.#host.backups.has(id);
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
