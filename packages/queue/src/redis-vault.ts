import { RETENTION_MS, type StoredBackup, type Vault } from "@kubesweep/backup";
import { StopError } from "@kubesweep/run";
import type { Redis } from "ioredis";
import { key, LUA_EVEN_IF_FULL, script } from "./redis.ts";

const SIZES = key("backup-sizes");
const TIMES = key("backup-times");

const append = script<null>(`
redis.call("RPUSH", KEYS[1], ARGV[2])
redis.call("HINCRBY", KEYS[2], ARGV[1], #ARGV[2])
redis.call("HSET", KEYS[3], ARGV[1], ARGV[3])
for i = 1, 3 do redis.call("PEXPIRE", KEYS[i], ${RETENTION_MS}) end`);

/** A script, because a full Redis refuses a transaction even if it frees memory. */
const remove = script<null>(`
redis.call("UNLINK", KEYS[1])
for i = 2, 3 do redis.call("HDEL", KEYS[i], ARGV[1]) end`);

/** A list of chunks for each run. It is as durable as Redis is set up to be. */
export class RedisVault implements Vault {
  readonly #redis: Redis;

  constructor(redis: Redis) {
    this.#redis = redis;
  }

  async append(runId: string, chunk: Buffer): Promise<void> {
    await append(this.#redis, [key("backup", runId), SIZES, TIMES], [runId, chunk, Date.now()]);
  }

  async *chunks(runId: string): AsyncGenerator<Buffer> {
    for (let index = 0; ; index++) {
      const chunk = await this.#redis.lindexBuffer(key("backup", runId), index);
      if (!chunk) return;
      yield chunk;
    }
  }

  async list(): Promise<StoredBackup[]> {
    const [sizes, times] = await Promise.all([this.#redis.hgetall(SIZES), this.#redis.hgetall(TIMES)]);
    return Object.entries(sizes).map(([runId, bytes]) => ({
      runId,
      bytes: Number(bytes),
      savedAt: Number(times[runId]),
    }));
  }

  async remove(runId: string): Promise<void> {
    await remove(this.#redis, [key("backup", runId), SIZES, TIMES], [runId]);
  }
}

const KEY_IN_USE_MS = 15_000;

const holdKey = script<number>(`${LUA_EVEN_IF_FULL}
if (redis.call("GET", KEYS[1]) or ARGV[1]) ~= ARGV[1] then return 0 end
redis.call("SET", KEYS[1], ARGV[1], "PX", ${KEY_IN_USE_MS})
return 1`);

/** Any worker may be asked to restore what another saved. A live worker calls this every few seconds. */
export async function agreeOnBackupKey(redis: Redis, keyId: Buffer): Promise<void> {
  if (await holdKey(redis, [key("backup-key")], [keyId.toString("hex")])) return;
  throw new StopError(
    "backup",
    `This worker's backup key differs from the other workers'. Give all the same KUBESWEEP_BACKUP_KEY. To change it, stop them all for ${KEY_IN_USE_MS / 1000} seconds first.`,
  );
}
