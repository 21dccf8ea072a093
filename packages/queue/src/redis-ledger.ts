import type { Ledger, StoredBackup } from "@kubesweep/backup";
import type { Redis } from "ioredis";
import { key, LUA_EVEN_IF_FULL, script } from "./redis.ts";
import { backupKey } from "./redis-vault.ts";

const LEDGER = key("backup-ledger");
const BY_AGE = key("backups-by-age");
const HOLDINGS = key("backup-holdings");
const TOTAL = key("backup-total");
const KEYS = [LEDGER, BY_AGE, HOLDINGS, TOTAL];
/** Where 0.1.0 noted its backups, which it left to expire by themselves. */
const FORMAT_1 = [key("backup-sizes"), key("backup-times")] as const;
const PAGE = 100;

const ENTRY = `local ledger, byAge, holdings, total = unpack(KEYS)
local id = ARGV[1]
local stored = redis.call("HGET", ledger, id)
local entry = stored and cjson.decode(stored)
${LUA_EVEN_IF_FULL}`;

/** Arguments: id, holder, bytes, time. */
const add = script<null>(`${ENTRY}
entry = entry or { bytes = 0, holder = ARGV[2] }
entry.bytes, entry.savedAt = entry.bytes + ARGV[3], tonumber(ARGV[4])
redis.call("HSET", ledger, id, cjson.encode(entry))
redis.call("ZADD", byAge, ARGV[4], id)
redis.call("ZADD", "${key("backups-of", "")}" .. entry.holder, ARGV[4], id)
redis.call("HINCRBY", holdings, entry.holder, ARGV[3])
redis.call("INCRBY", total, ARGV[3])`);

const remove = script<null>(`${ENTRY}
redis.call("ZREM", byAge, id)
if not entry then return nil end
redis.call("HDEL", ledger, id)
redis.call("ZREM", "${key("backups-of", "")}" .. entry.holder, id)
if redis.call("HINCRBY", holdings, entry.holder, 0 - entry.bytes) <= 0 then redis.call("HDEL", holdings, entry.holder) end
if redis.call("DECRBY", total, entry.bytes) <= 0 then redis.call("DEL", total) end`);

/** The workers' account of their backups, whether those are in Redis or in a backup store. */
export class RedisLedger implements Ledger {
  readonly #redis: Redis;

  constructor(redis: Redis) {
    this.#redis = redis;
  }

  async add(runId: string, holder: string, bytes: number, savedAt = Date.now()): Promise<void> {
    await add(this.#redis, KEYS, [runId, holder, bytes, Math.round(savedAt)]);
  }

  async remove(runId: string): Promise<void> {
    await remove(this.#redis, KEYS, [runId]);
  }

  async has(runId: string): Promise<boolean> {
    return (await this.#redis.hexists(LEDGER, runId)) === 1 || (await this.#redis.exists(backupKey(runId))) === 1;
  }

  async total(): Promise<number> {
    return Number(await this.#redis.get(TOTAL));
  }

  async bytesOf(runId: string): Promise<number> {
    return (await this.#entries([runId]))[0]?.bytes ?? 0;
  }

  async holdings(holder?: string): Promise<Map<string, number>> {
    const held =
      holder === undefined
        ? await this.#redis.hgetall(HOLDINGS)
        : { [holder]: await this.#redis.hget(HOLDINGS, holder) };
    return new Map(Object.entries(held).map(([name, bytes]) => [name, Number(bytes)]));
  }

  async *olderThan(time: number, holder?: string): AsyncGenerator<StoredBackup> {
    const index = holder === undefined ? BY_AGE : key("backups-of", holder);
    for (let offset = 0; ; offset += PAGE) {
      const ids = await this.#redis.zrangebyscore(index, "-inf", `(${time}`, "LIMIT", offset, PAGE);
      if (ids.length > 0) yield* await this.#entries(ids);
      if (ids.length < PAGE) return;
    }
  }

  async list(): Promise<StoredBackup[]> {
    return Object.entries(await this.#redis.hgetall(LEDGER)).map(([runId, json]) => ({ runId, ...JSON.parse(json) }));
  }

  /** Takes over the backups that 0.1.0 left. `adopt` keeps a run's record for as long, and names its holder. */
  async migrate(adopt: (runId: string) => Promise<string>): Promise<void> {
    const [sizes, times] = FORMAT_1;
    const take = async (runId: string): Promise<void> => {
      const [bytes, savedAt, holder] = await Promise.all([
        this.#redis.hget(sizes, runId),
        this.#redis.hget(times, runId),
        adopt(runId),
        this.#redis.persist(backupKey(runId)),
      ]);
      // Of several workers, the one that takes it out of the old list counts it.
      const [isOurs] = await Promise.all([this.#redis.hdel(sizes, runId), this.#redis.hdel(times, runId)]);
      if (isOurs) await this.add(runId, holder, Number(bytes), Number(savedAt ?? Date.now()));
    };
    for await (const pairs of this.#redis.hscanStream(sizes, { count: 1000 }) as AsyncIterable<string[]>) {
      await Promise.all(pairs.filter((_, index) => index % 2 === 0).map(take));
    }
  }

  async #entries(ids: string[]): Promise<StoredBackup[]> {
    const stored = await this.#redis.hmget(LEDGER, ...ids);
    return ids.flatMap((runId, index) => (stored[index] ? { runId, ...JSON.parse(stored[index]) } : []));
  }
}
