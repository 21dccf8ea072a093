import type { Redis } from "ioredis";
import { LUA_NOW, script } from "./redis.ts";

export interface Timer {
  name: string;
  /** Zero or less when it is due. */
  inMs: number;
}

const arm = script<null>(`${LUA_NOW}
for i = 1, #ARGV, 2 do redis.call("ZADD", KEYS[1], "LT", string.format("%.0f", now + ARGV[i + 1]), ARGV[i]) end`);

const upcoming = script<string[]>(`${LUA_NOW}
local timers = redis.call("ZRANGEBYSCORE", KEYS[1], "-inf", ARGV[2] == "1" and now or "+inf", "WITHSCORES", "LIMIT", 0, ARGV[1])
for i = 2, #timers, 2 do timers[i] = string.format("%.0f", timers[i] - now) end
return timers`);

/**
 * A set of named timers, in which the earlier time wins. They are set by delay and kept on Redis' clock, so that the
 * clocks of our hosts don't matter, and they may be centuries off, which a Node timer or a delayed job may not.
 */
export class Timers {
  readonly #redis: Redis;
  readonly #key: string;

  constructor(redis: Redis, key: string) {
    this.#redis = redis;
    this.#key = key;
  }

  async arm(timers: Timer[]): Promise<void> {
    if (timers.length > 0)
      await arm(
        this.#redis,
        [this.#key],
        timers.flatMap(({ name, inMs }) => [name, Math.ceil(inMs)]),
      );
  }

  /** Earliest first. */
  async upcoming(limit: number, { dueOnly = false }: { dueOnly?: boolean } = {}): Promise<Timer[]> {
    const flat = await upcoming(this.#redis, [this.#key], [limit, Number(dueOnly)]);
    return flat.flatMap((name, index) => (index % 2 === 0 ? { name, inMs: Number(flat[index + 1]) } : []));
  }

  /** Before the work that they stand for begins, so that one armed during that work is not lost. */
  async disarm(names: string[]): Promise<void> {
    if (names.length > 0) await this.#redis.zrem(this.#key, names);
  }

  async clear(): Promise<void> {
    await this.#redis.unlink(this.#key);
  }
}
