import { BUDGET_SLACK_MS, type Budget } from "@kubesweep/kube";
import type { Redis } from "ioredis";
import { key, LUA_NOW, script } from "./redis.ts";

const reserveTurn = script<number>(`${LUA_NOW}
local turn = math.max(tonumber(redis.call("GET", KEYS[1]) or 0), now - ${BUDGET_SLACK_MS})
local nextTurn = turn + ARGV[1]
redis.call("SET", KEYS[1], string.format("%.3f", nextTurn), "PX", math.ceil(nextTurn - now) + 1000)
return math.floor(turn - now)`);

/** One budget for all workers on a server. BullMQ's own limiter counts jobs, and a job is many requests. */
export function sharedBudget(redis: Redis, server: string, qps: number): Budget | undefined {
  return qps === 0 ? undefined : () => reserveTurn(redis, [key("budget", server)], [1000 / qps]);
}
