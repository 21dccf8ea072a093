import { type BackupKey, Backups, openStore, type Vault } from "@kubesweep/backup";
import { type Backend, RedisVault } from "@kubesweep/queue";
import { Archive, closeRun, type Host, holderOf } from "@kubesweep/run";
import type { Runtime } from "@kubesweep/service";

export interface BackupSettings {
  backupKey?: string;
  backupStore?: string;
  backupDays?: number;
  backupLimitBytes?: number;
}

const REDIS_LIMIT_BYTES = 512 * 2 ** 20;
/** How long one worker has a chore to itself. */
const TURN_MS = 10_000;
/** Others may write to the backup store too, such as a CI job. */
const RECALL_EVERY_MS = 3_600_000;

export async function openBackups(
  { backupStore, backupDays, backupLimitBytes }: BackupSettings,
  key: BackupKey,
  { log, metrics }: Runtime,
  { redis, store, ledger }: Backend,
): Promise<Backups> {
  const shelf = backupStore === undefined ? undefined : await openStore(backupStore);
  const inRedis = new RedisVault(redis);
  return new Backups({
    vault: shelf ? withEarlier(shelf, inRedis) : inRedis,
    shelf,
    ledger,
    key: async () => key,
    limitBytes: backupLimitBytes ?? (shelf ? Number.POSITIVE_INFINITY : REDIS_LIMIT_BYTES),
    days: backupDays,
    underWay: async () => new Set((await store.unfinished()).map(({ id }) => id)),
    async onDropped({ runId, bytes }, why) {
      if (why === "expired") return store.remove(runId);
      await store.outliveBackup(runId);
      metrics.evicted();
      log.warn({ run: runId, bytes }, "backup evicted");
    },
  });
}

/** A backup that was begun in Redis, before the workers had a store, stays there until it expires. */
function withEarlier(store: Vault, earlier: Vault): Vault {
  const of = async (runId: string): Promise<Vault> => ((await earlier.has(runId)) ? earlier : store);
  return {
    append: async (runId, chunk) => (await of(runId)).append(runId, chunk),
    async *chunks(runId) {
      yield* (await of(runId)).chunks(runId);
    },
    chunkAt: async (runId, address) => (await of(runId)).chunkAt(runId, address),
    has: async (runId) => (await of(runId)).has(runId),
    remove: async (runId) => (await of(runId)).remove(runId),
  };
}

/** A chore: takes in the backups and records that Redis does not know, closes what is open, and drops what has expired. */
export async function tendBackups(host: Host, backend: Backend): Promise<void> {
  const { store, ledger } = backend;
  await ledger.migrate(async (id) => {
    const run = await store.get(id);
    if (run) await store.keep(run);
    return run ? holderOf(run) : "";
  });
  for (const run of await store.unclosed()) {
    if (await store.firstTime(`close/${run.id}`, TURN_MS))
      await closeRun(host, run).then(() => store.markClosed(run.id));
  }
  // A wipe of Redis takes these marks too.
  if (
    host.backups.keepsRecords &&
    !(await store.hasHappened("recalled")) &&
    (await store.firstTime("recall", TURN_MS))
  ) {
    await recall(host.backups, backend);
    await store.firstTime("recalled", RECALL_EVERY_MS);
  }
  await host.backups.expire();
}

async function recall(backups: Backups, { store, ledger }: Backend): Promise<void> {
  const archive = new Archive(backups);
  for (const { runId, bytes, savedAt } of await backups.shelved()) {
    if (await ledger.has(runId)) continue;
    let run = await store.get(runId);
    if (!run) {
      run = (await archive.get(runId))?.run;
      if (run) await store.recall(run, await archive.entries(runId));
    }
    if (!(await ledger.has(runId))) await ledger.add(runId, run ? holderOf(run) : "", bytes, savedAt);
  }
}
