import { RETENTION_MS } from "@kubesweep/engine";
import { key, script } from "./redis.ts";

export const ALL_RUNS = key("runs");
export const UNFINISHED_RUNS = key("unfinished");

export function policyIndex(policy: string): string {
  return key("runs-of", policy);
}

export function runKey(id: string, part: "run" | "tasks" | "claims" | "entries" | "counts" | "data"): string {
  return key(part, id);
}

/** Every script below takes these as its first keys. */
export function runKeys(id: string): string[] {
  return (["run", "tasks", "claims", "entries", "counts", "data"] as const).map((part) => runKey(id, part));
}

const NAMES = "local run, tasks, claims, entries, counts, data = unpack(KEYS)";
const AT_STEP = `${NAMES}
if redis.call("HGET", run, "step") ~= ARGV[1] then return nil end`;

/** More keys: the three indexes. Arguments: revision, step, JSON, id, time, ended, data count, data pairs, then work if it is replaced. */
export const writeRun = script<number>(`${NAMES}
local revision, step, json, id, requestedAt, ended, dataCount = unpack(ARGV, 1, 7)
if tonumber(redis.call("HGET", run, "revision") or -1) ~= revision - 1 then return 0 end
local replacesWork = redis.call("HGET", run, "step") ~= step
redis.call("HSET", run, "revision", revision, "step", step, "json", json)
local firstWork = 8 + 2 * dataCount
for i = 8, firstWork - 1, 2 do redis.call("HSET", data, ARGV[i], ARGV[i + 1]) end
if replacesWork then
  redis.call("UNLINK", tasks, claims)
  for i = firstWork, #ARGV do redis.call("HSET", tasks, i - firstWork, ARGV[i]) end
end
for i = 7, 8 do
  redis.call("ZADD", KEYS[i], requestedAt, id)
  redis.call("ZREMRANGEBYSCORE", KEYS[i], "-inf", requestedAt - 2 * ${RETENTION_MS})
end
if ended == "1" then redis.call("UNLINK", data) end
redis.call(ended == "1" and "SREM" or "SADD", KEYS[9], id)
for i = 1, 8 do redis.call("PEXPIRE", KEYS[i], ${RETENTION_MS}) end
return 1`);

export const claimTask = script<[string, number] | null>(`${AT_STEP}
local work = redis.call("HGET", tasks, ARGV[2])
if not work then return nil end
local attempt = redis.call("HINCRBY", claims, ARGV[2], 1)
redis.call("PEXPIRE", claims, ${RETENTION_MS})
return {work, attempt}`);

export const completeTask = script<number | null>(`${AT_STEP}
redis.call("HDEL", tasks, ARGV[2])
return redis.call("HLEN", tasks)`);

export const dropUnclaimed = script<number | null>(`${AT_STEP}
for _, index in ipairs(redis.call("HKEYS", tasks)) do
  if redis.call("HEXISTS", claims, index) == 0 then redis.call("HDEL", tasks, index) end
end
return redis.call("HLEN", tasks)`);

export const pendingTasks = script<[string | null, string | null, string[]]>(`${NAMES}
local json = redis.call("HGET", run, "json")
return {redis.call("HGET", run, "step"), json and cjson.decode(json).stage or false, redis.call("HKEYS", tasks)}`);

/** Arguments: step, the refused changes as "next<previous" words, then pairs of UID and JSON that begins with the outcome. */
export const putEntries = script<null>(`${AT_STEP}
local function outcomeOf(json) return json and string.match(json, '^{"outcome":"(%a+)"') end
local changes = {}
for i = 3, #ARGV, 2 do
  local outcome, previous = outcomeOf(ARGV[i + 1]), outcomeOf(redis.call("HGET", entries, ARGV[i]))
  if not (previous and string.find(ARGV[2], outcome .. "<" .. previous, 1, true)) then
    redis.call("HSET", entries, ARGV[i], ARGV[i + 1])
    changes[outcome] = (changes[outcome] or 0) + 1
    if previous then changes[previous] = (changes[previous] or 0) - 1 end
  end
end
for outcome, change in pairs(changes) do redis.call("HINCRBY", counts, outcome, change) end
redis.call("PEXPIRE", entries, ${RETENTION_MS})
redis.call("PEXPIRE", counts, ${RETENTION_MS})`);

export const putData = script<null>(`${AT_STEP}
redis.call("HSET", data, ARGV[2], ARGV[3])
redis.call("PEXPIRE", data, ${RETENTION_MS})`);
