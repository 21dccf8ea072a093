import type { Redis } from "ioredis";
import { key, LUA_EVEN_IF_FULL, script } from "./redis.ts";

export interface WorkerInfo {
  id: string;
  host: string;
  startedAt: string;
  reportOnly: boolean;
  /** Jobs in hand. */
  active: number;
}

const MINUTE_MS = 60_000;
const HOUR_MS = 3_600_000;
const HOURS_KEPT = 24;
const WORKERS = key("workers");
const ALIVE_MS = 10_000;

const countDeletes = script<null>(`${LUA_EVEN_IF_FULL}
redis.call("HINCRBY", KEYS[1], ARGV[1], ARGV[2])
redis.call("PEXPIRE", KEYS[1], ${(HOURS_KEPT + 1) * HOUR_MS})`);

const heartbeat = script<null>(`${LUA_EVEN_IF_FULL}
redis.call("SET", KEYS[1], ARGV[2], "PX", ${ALIVE_MS})
redis.call("SADD", KEYS[2], ARGV[1])
redis.call("PEXPIRE", KEYS[2], ${ALIVE_MS})`);

/** What the installation has been doing, for the dashboard. */
export class Activity {
  readonly #redis: Redis;

  constructor(redis: Redis) {
    this.#redis = redis;
  }

  async countDeletes(count: number): Promise<void> {
    const now = Date.now();
    await countDeletes(this.#redis, [hourKey(now)], [now - (now % MINUTE_MS), count]);
  }

  /** The minutes of the last day in which anything was deleted, oldest first. */
  async deletes(): Promise<{ at: string; count: number }[]> {
    const now = Date.now();
    const hours = await Promise.all(
      Array.from({ length: HOURS_KEPT + 1 }, (_, ago) => this.#redis.hgetall(hourKey(now - ago * HOUR_MS))),
    );
    return hours
      .flatMap((minutes) => Object.entries(minutes))
      .filter(([minute]) => Number(minute) > now - HOURS_KEPT * HOUR_MS)
      .map(([minute, count]) => ({ at: new Date(Number(minute)).toISOString(), count: Number(count) }))
      .sort((a, b) => a.at.localeCompare(b.at));
  }

  async heartbeat(worker: WorkerInfo): Promise<void> {
    await heartbeat(this.#redis, [key("worker", worker.id), WORKERS], [worker.id, JSON.stringify(worker)]);
    await this.workers();
  }

  async signOff(id: string): Promise<void> {
    await this.#redis.del(key("worker", id));
  }

  /** The live ones. It forgets the others. */
  async workers(): Promise<WorkerInfo[]> {
    const ids = (await this.#redis.smembers(WORKERS)).sort();
    const beats = await Promise.all(ids.map((id) => this.#redis.get(key("worker", id))));
    const dead = ids.filter((_, index) => !beats[index]);
    if (dead.length > 0) await this.#redis.srem(WORKERS, dead);
    return beats.flatMap((json) => (json ? JSON.parse(json) : []));
  }
}

function hourKey(time: number): string {
  return key("deletes", String(Math.floor(time / HOUR_MS)));
}
