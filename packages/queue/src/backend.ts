import { randomUUID } from "node:crypto";
import type { Run } from "@kubesweep/run";
import type { Redis } from "ioredis";
import { Activity } from "./activity.ts";
import { Agenda } from "./agenda.ts";
import { Queues } from "./queues.ts";
import { connectRedis, key, type RedisOptions } from "./redis.ts";
import { RedisLedger } from "./redis-ledger.ts";
import { RedisStore } from "./redis-store.ts";

/** Everything that kubesweep keeps in Redis, on one connection. */
export interface Backend {
  redis: Redis;
  store: RedisStore;
  ledger: RedisLedger;
  queues: Queues;
  agenda: Agenda;
  activity: Activity;
  /** Changes when Redis has been wiped, which raises no event. */
  epoch(): Promise<string | null>;
  close(): Promise<void>;
}

export async function openBackend(
  url: string,
  options: RedisOptions & { onSettled(run: Run): void },
): Promise<Backend> {
  const redis = await connectRedis(url, options);
  const queues = new Queues(redis);
  const agenda = new Agenda(redis, queues);
  const store = new RedisStore(redis, async (run) => {
    options.onSettled(run);
    // Whatever started the run also polls it.
    if (run.origin) await agenda.wake([run.origin]).catch(() => undefined);
  });
  return {
    redis,
    store,
    ledger: new RedisLedger(redis),
    queues,
    agenda,
    activity: new Activity(redis),
    async epoch() {
      const epoch = await redis.get(key("epoch"));
      if (epoch === null) await redis.set(key("epoch"), randomUUID(), "NX");
      return epoch ?? redis.get(key("epoch"));
    },
    async close() {
      await queues.close();
      redis.disconnect();
    },
  };
}
