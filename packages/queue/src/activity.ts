import type { Redis } from "ioredis";
import { key } from "./redis.ts";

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

/** What the installation has been doing, for the dashboard. */
export class Activity {
  readonly #redis: Redis;

  constructor(redis: Redis) {
    this.#redis = redis;
  }

  async countDeletes(count: number): Promise<void> {
    const now = Date.now();
    const hour = hourKey(now);
    await this.#redis
      .multi()
      .hincrby(hour, String(now - (now % MINUTE_MS)), count)
      .pexpire(hour, (HOURS_KEPT + 1) * HOUR_MS)
      .exec();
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
    await this.#redis
      .multi()
      .set(key("worker", worker.id), JSON.stringify(worker), "PX", ALIVE_MS)
      .sadd(WORKERS, worker.id)
      .exec();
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
