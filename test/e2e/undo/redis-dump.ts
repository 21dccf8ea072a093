import type { Redis } from "ioredis";
import type { Json } from "../../testbed/api.ts";

/**
 * Redis' content by key. A hash is an object, whose fields that hold JSON are shown parsed. A sorted set is pairs of
 * member and score, and a stream's entry is its id followed by its fields and values.
 */
export type RedisDump = Record<
  string,
  { type: "string" | "hash" | "list" | "set" | "zset" | "stream"; ttlMs?: number; encoding?: "base64"; value: Json }
>;

const asStored = (value: Json): string => (typeof value === "string" ? value : JSON.stringify(value));

export async function loadDump(redis: Redis, dump: RedisDump): Promise<void> {
  for (const [key, { type, ttlMs, encoding, value }] of Object.entries(dump)) {
    if (type === "string") await redis.set(key, value);
    if (type === "set") await redis.sadd(key, value);
    if (type === "list") await redis.rpush(key, ...value.map((item: string) => Buffer.from(item, encoding)));
    if (type === "hash") for (const field in value) await redis.hset(key, field, asStored(value[field]));
    if (type === "zset") for (const [member, score] of value) await redis.zadd(key, score, member);
    if (type === "stream") for (const entry of value) await redis.xadd(key, ...entry);
    if (ttlMs) await redis.pexpire(key, ttlMs);
  }
}
