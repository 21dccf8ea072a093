import { BUDGET_SLACK_MS, type Budget, localBudget } from "@kubesweep/kube";
import type { Redis } from "ioredis";
import { key, LUA_EVEN_IF_FULL, LUA_NOW, script } from "./redis.ts";

const reserveTurn = script<number>(`${LUA_NOW}
${LUA_EVEN_IF_FULL}
local turn = math.max(tonumber(redis.call("GET", KEYS[1]) or 0), now - ${BUDGET_SLACK_MS})
local nextTurn = turn + ARGV[1]
redis.call("SET", KEYS[1], string.format("%.3f", nextTurn), "PX", math.ceil(nextTurn - now) + 1000)
return math.floor(turn - now)`);

/** One budget for all workers on a server. BullMQ's own limiter counts jobs, and a job is many requests. */
export function sharedBudget(redis: Redis, server: string, qps: number): Budget | undefined {
  const own = localBudget(qps);
  // An error from here would pass for the API server's, and fail the object that the request was for.
  return own && (() => reserveTurn(redis, [key("budget", server)], [1000 / qps]).catch(own));
}
