import { StopError } from "@kubesweep/engine";
import { InputError } from "@kubesweep/policy";
import { Redis } from "ioredis";

/** The braces are a hash tag, so that one script may touch any of our keys. */
export const PREFIX = "{kubesweep}";

export function key(...parts: string[]): string {
  return [PREFIX, ...parts].join(":");
}

export interface RedisOptions {
  /** While Redis is away, commands wait for it. Otherwise they fail at once. */
  patient: boolean;
  /** Once for each outage. */
  onAway(error: Error): void;
}

const CONNECT_TIMEOUT_MS = 3000;

/** Fails within seconds if Redis is down now. Once connected, it reconnects for ever. */
export async function connectRedis(url: string, { patient, onAway }: RedisOptions): Promise<Redis> {
  if (!/^rediss?:\/\//.test(url) || !URL.canParse(url)) {
    throw new InputError("--redis takes a URL, such as redis://127.0.0.1:6379 or rediss://:password@host:6380.");
  }
  let connected = false;
  let outage: Error | undefined;
  const redis = new Redis(url, {
    lazyConnect: true,
    connectTimeout: CONNECT_TIMEOUT_MS,
    keepAlive: 10_000,
    retryStrategy: (attempt) => (connected ? Math.min(100 * attempt, 1000) : null),
    ...(patient
      ? { maxRetriesPerRequest: null }
      : { enableOfflineQueue: false, maxRetriesPerRequest: 0, commandTimeout: 10_000 }),
  });
  redis.on("error", (error) => {
    if (connected && !outage) onAway(error);
    outage ??= error;
  });
  redis.on("ready", () => {
    outage = undefined;
  });
  const giveUp = setTimeout(() => redis.disconnect(), 2 * CONNECT_TIMEOUT_MS);
  try {
    await redis.connect();
  } catch {
    const { protocol, host } = new URL(url);
    const cause = outage?.message || (outage as NodeJS.ErrnoException | undefined)?.code || "no answer";
    throw new StopError(
      "unreachable",
      `Can't use Redis at ${protocol}//${host}: ${cause}. Start it, or correct --redis.`,
    );
  } finally {
    clearTimeout(giveUp);
  }
  connected = true;
  return redis;
}

export type Script<T> = (redis: Redis, keys: string[], args?: (string | number | Buffer)[]) => Promise<T>;

let scripts = 0;

/** Lua that runs atomically. It is sent once for each connection, and by its hash after that. */
export function script<T>(lua: string): Script<T> {
  const name = `kubesweep${scripts++}`;
  return (redis, keys, args = []) => {
    if (!(name in redis)) redis.defineCommand(name, { lua });
    return (redis as unknown as Record<string, (...all: unknown[]) => Promise<T>>)[name]?.(
      keys.length,
      keys,
      args,
    ) as Promise<T>;
  };
}

/** Lua that sets `now` to Redis' time in milliseconds: the one clock that all our processes share. */
export const LUA_NOW = `local time = redis.call("TIME")
local now = time[1] * 1000 + time[2] / 1000`;
