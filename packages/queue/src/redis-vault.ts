import type { Vault } from "@kubesweep/backup";
import { StopError } from "@kubesweep/run";
import type { Redis } from "ioredis";
import { explained, key, LUA_EVEN_IF_FULL, script } from "./redis.ts";

export function backupKey(runId: string): string {
  return key("backup", runId);
}

/** A list of chunks for each run. It is as durable as Redis is set up to be. */
export class RedisVault implements Vault {
  readonly #redis: Redis;

  constructor(redis: Redis) {
    this.#redis = redis;
  }

  async append(runId: string, chunk: Buffer): Promise<void> {
    await this.#redis.rpush(backupKey(runId), chunk).catch((error: Error) => Promise.reject(explained(error)));
  }

  async *chunks(runId: string): AsyncGenerator<{ address: string; sealed: Buffer }> {
    for (let index = 0; ; index++) {
      const address = String(index);
      const sealed = await this.chunkAt(runId, address);
      if (!sealed) return;
      yield { address, sealed };
    }
  }

  async chunkAt(runId: string, address: string): Promise<Buffer | undefined> {
    return (await this.#redis.lindexBuffer(backupKey(runId), address)) ?? undefined;
  }

  async has(runId: string): Promise<boolean> {
    return (await this.#redis.exists(backupKey(runId))) === 1;
  }

  async remove(runId: string): Promise<void> {
    await this.#redis.unlink(backupKey(runId));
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
