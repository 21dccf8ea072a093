import {
  allowanceOf,
  COLLECT_WITHIN_MS,
  IDLE_RUNS_BYTES,
  RETENTION_MS,
  RUNS_KEPT_PER_POLICY,
  type Run,
} from "@kubesweep/run";
import type { Redis } from "ioredis";
import { key, LUA_EVEN_IF_FULL, script } from "./redis.ts";

/** Runs by when they ended: those that changed something, those that did not, and the bytes of the latter. */
const KEYS = [key("ended", "changed"), key("ended", "idle"), key("idle-bytes")];
const AT_ONCE = 100;

const NAMES = `local changed, idle, bytes, allowance = unpack(KEYS)
${LUA_EVEN_IF_FULL}`;

/** Arguments: id, time, and bytes if it is idle. */
const enter = script<null>(`${NAMES}
redis.call("ZADD", allowance, ARGV[2], ARGV[1])
redis.call("ZADD", ARGV[3] and idle or changed, ARGV[2], ARGV[1])
if ARGV[3] and redis.call("HSETNX", bytes, ARGV[1], ARGV[3]) == 1 then redis.call("HINCRBY", bytes, "", ARGV[3]) end
for _, name in ipairs(KEYS) do redis.call("PEXPIRE", name, ${RETENTION_MS}) end`);

const leave = script<null>(`${NAMES}
for _, index in ipairs({ changed, idle, allowance }) do redis.call("ZREM", index, ARGV[1]) end
local size = redis.call("HGET", bytes, ARGV[1])
if size then
  redis.call("HDEL", bytes, ARGV[1])
  redis.call("HINCRBY", bytes, "", 0 - size)
end`);

/** Arguments: the time before which a run has expired, and before which it has been collected. */
const surplus = script<string[]>(`local changed, idle, bytes, allowance = unpack(KEYS)
local ids = {}
local function before(index, time) return redis.call("ZRANGEBYSCORE", index, "-inf", time, "LIMIT", 0, ${AT_ONCE}) end
redis.call("ZREMRANGEBYSCORE", allowance, "-inf", ARGV[1])
for _, index in ipairs({ changed, idle }) do
  for _, id in ipairs(before(index, ARGV[1])) do table.insert(ids, id) end
end
local over = redis.call("ZCARD", allowance) - ${RUNS_KEPT_PER_POLICY}
for place, id in ipairs(before(allowance, ARGV[2])) do
  if place <= over then table.insert(ids, id) end
end
if #ids > 0 then return ids end
local excess = (redis.call("HGET", bytes, "") or 0) - ${IDLE_RUNS_BYTES}
for _, id in ipairs(excess > 0 and before(idle, ARGV[2]) or {}) do
  excess = excess - (redis.call("HGET", bytes, id) or 0)
  if excess <= 0 then break end
  table.insert(ids, id)
end
return ids`);

/** The ended runs that have no backup, indexed so that finding those to drop reads no other run. */
export class Allowances {
  readonly #redis: Redis;

  constructor(redis: Redis) {
    this.#redis = redis;
  }

  async enter(run: Run): Promise<void> {
    const { id, requestedAt, finishedAt = requestedAt, record } = run;
    await enter(this.#redis, keysFor(run), [id, finishedAt, ...(record?.hasChanges ? [] : [record?.bytes ?? 0])]);
  }

  /** `like` is a run of the same allowance. */
  async leave(id: string, like: Run): Promise<void> {
    await leave(this.#redis, keysFor(like), [id]);
  }

  /** Some of the runs to drop, now that this one has ended. Ask again until there are none. */
  surplus(run: Run): Promise<string[]> {
    return surplus(this.#redis, keysFor(run), [Date.now() - RETENTION_MS, Date.now() - COLLECT_WITHIN_MS]);
  }
}

function keysFor(run: Run): string[] {
  return [...KEYS, key("allowance", allowanceOf(run))];
}
