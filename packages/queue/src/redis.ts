import { InputError } from "@kubesweep/policy";
import { StopError } from "@kubesweep/run";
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
/** A host that vanishes closes no connection. BullMQ copies the patient settings, and blocks for up to 10 s. */
const SILENCE_MS = { patient: 20_000, impatient: 8000 };
const RECONNECT_AND_RESEND = 2;

/** Fails within seconds if Redis is down now, or unfit. Once connected, it reconnects for ever. */
export async function connectRedis(url: string, { patient, onAway }: RedisOptions): Promise<Redis> {
  const address = addressOf(url);
  let connected = false;
  let outage: NodeJS.ErrnoException | undefined;
  const redis = new Redis(url, {
    lazyConnect: true,
    connectTimeout: CONNECT_TIMEOUT_MS,
    keepAlive: 10_000,
    retryStrategy: (attempt) => (connected ? Math.min(100 * attempt, 1000) : null),
    // After a failover the old primary is a replica, and its name leads to the new one.
    reconnectOnError: ({ message }) => connected && message.includes("READONLY") && RECONNECT_AND_RESEND,
    ...(patient
      ? { maxRetriesPerRequest: null, socketTimeout: SILENCE_MS.patient }
      : {
          enableOfflineQueue: false,
          maxRetriesPerRequest: 0,
          commandTimeout: 10_000,
          socketTimeout: SILENCE_MS.impatient,
        }),
  });
  redis.on("error", (error) => {
    if (connected && !outage) onAway(error);
    outage ??= error;
  });
  redis.on("ready", () => {
    if (connected) outage = undefined;
  });
  const giveUp = setTimeout(() => redis.disconnect(), 2 * CONNECT_TIMEOUT_MS);
  const memory = await redis
    .connect()
    .then(() => redis.info("memory").catch(() => ""))
    .catch(() => undefined)
    .finally(() => clearTimeout(giveUp));
  // ioredis only reports a database that it could not select, and goes on in database 0.
  const trouble = memory === undefined || outage ? connectionTrouble(outage) : evictionTrouble(memory);
  if (trouble) {
    redis.disconnect();
    throw new StopError("unreachable", `Can't use Redis at ${address}: ${trouble}`);
  }
  connected = true;
  return redis;
}

/** Without the password. */
function addressOf(url: string): string {
  try {
    const { protocol, host, username, password } = new URL(url);
    decodeURIComponent(username + password);
    if (host && /^rediss?:$/.test(protocol)) return `${protocol}//${host}`;
  } catch {
    // The parser's error holds the URL.
  }
  throw new InputError(
    "--redis takes a URL, such as redis://127.0.0.1:6379 or rediss://:password@host:6380, with the password percent-encoded.",
  );
}

function connectionTrouble(error: NodeJS.ErrnoException | undefined): string {
  const cause = error?.message || error?.code || "no answer";
  if (/WRONGPASS|NOAUTH/.test(cause)) return "the password is wrong or missing. Correct --redis.";
  return `${cause.replace(/\.$/, "")}. Start it, or correct --redis.`;
}

function evictionTrouble(memory: string): string | undefined {
  const evicts = /^maxmemory:[1-9]/m.test(memory) && /^maxmemory_policy:(?!noeviction)/m.test(memory);
  return evicts
    ? "it evicts keys when full, and would drop backups. Set its maxmemory-policy to noeviction."
    : undefined;
}

/** The same error, unless it is a full Redis, whose own words name a script and no remedy. */
export function explained(error: Error): Error {
  if (!error.message.includes("OOM command not allowed")) return error;
  return new Error("Redis is full (OOM). Raise its maxmemory, or lower --backup-limit.");
}

export type Script<T> = (redis: Redis, keys: string[], args?: (string | number | Buffer)[]) => Promise<T>;

let scripts = 0;

/** Lua that runs atomically. It is sent once for each connection, and by its hash after that. */
export function script<T>(lua: string): Script<T> {
  const name = `kubesweep${scripts++}`;
  return (redis, keys, args = []) => {
    if (!(name in redis)) redis.defineCommand(name, { lua });
    const call = (redis as unknown as Record<string, unknown>)[name] as (...all: unknown[]) => Promise<T>;
    return call.call(redis, keys.length, keys, args).catch((error: Error) => Promise.reject(explained(error)));
  };
}

/**
 * Lua after which a script may write to a full Redis, which lets a script finish once it has written anything. For
 * small or bounded writes only: a pause, a cancel, and the record of what was deleted.
 */
export const LUA_EVEN_IF_FULL = `redis.call("DEL", "${key("nothing")}")`;

/** Lua that sets `now` to Redis' time in milliseconds: the one clock that all our processes share. */
export const LUA_NOW = `local time = redis.call("TIME")
local now = time[1] * 1000 + time[2] / 1000`;
