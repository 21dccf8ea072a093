import { RETENTION_MS } from "@kubesweep/run";
import { key, LUA_EVEN_IF_FULL, script } from "./redis.ts";

export const ALL_RUNS = key("runs");
export const UNFINISHED_RUNS = key("unfinished");
export const UNCLOSED_RUNS = key("unclosed");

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

/** A run with a backup does not expire: it is removed with that. */
const KEEP = `for i = 1, 8 do redis.call("PERSIST", KEYS[i]) end`;

export function indexKeys(policy: string): string[] {
  return [ALL_RUNS, policyIndex(policy), UNFINISHED_RUNS, UNCLOSED_RUNS];
}

/**
 * More keys: `indexKeys`. Arguments: revision, step, JSON, id, time, standing, data count, data pairs, then work if it is
 * replaced. The standing is empty, or "ended" and then "kept" if it has a backup and "unclosed" if it is. A full Redis takes no new run, but one that exists can be cancelled and can end.
 */
export const writeRun = script<number>(`${NAMES}
local revision, step, json, id, requestedAt, standing, dataCount = unpack(ARGV, 1, 7)
if tonumber(redis.call("HGET", run, "revision") or -1) ~= revision - 1 then return 0 end
if revision ~= "0" then ${LUA_EVEN_IF_FULL} end
local replacesWork = redis.call("HGET", run, "step") ~= step
redis.call("HSET", run, "revision", revision, "step", step, "json", json)
local firstWork = 8 + 2 * dataCount
for i = 8, firstWork - 1, 2 do redis.call("HSET", data, ARGV[i], ARGV[i + 1]) end
if replacesWork then
  redis.call("UNLINK", tasks, claims)
  for i = firstWork, #ARGV do redis.call("HSET", tasks, i - firstWork, ARGV[i]) end
end
for i = 7, 8 do
  local holdsKept = redis.call("PTTL", KEYS[i]) == -1
  redis.call("ZADD", KEYS[i], requestedAt, id)
  if not holdsKept then redis.call("PEXPIRE", KEYS[i], ${RETENTION_MS}) end
end
if standing ~= "" then redis.call("UNLINK", data) end
redis.call(standing ~= "" and "SREM" or "SADD", KEYS[9], id)
if string.find(standing, "unclosed") then redis.call("SADD", KEYS[10], id) end
for i = 1, 6 do redis.call("PEXPIRE", KEYS[i], ${RETENTION_MS}) end
if string.find(standing, "kept") then ${KEEP} end
return 1`);

/** More keys: `indexKeys`. */
export const keepRun = script<null>(KEEP);

/** More keys: `indexKeys`. */
export const removeRun = script<null>(`
redis.call("UNLINK", unpack(KEYS, 1, 6))
for i = 7, 8 do redis.call("ZREM", KEYS[i], ARGV[1]) end
for i = 9, 10 do redis.call("SREM", KEYS[i], ARGV[1]) end`);

/** `claims` counts a task's attempts, and holds the count negated while nobody has the task in hand. */
export const beginTask = script<[string, number] | null>(`${AT_STEP}
local work = redis.call("HGET", tasks, ARGV[2])
if not work then return nil end
${LUA_EVEN_IF_FULL}
local attempt = math.abs(tonumber(redis.call("HGET", claims, ARGV[2]) or 0)) + 1
redis.call("HSET", claims, ARGV[2], attempt)
redis.call("PEXPIRE", claims, ${RETENTION_MS})
return {work, attempt}`);

export const releaseTask = script<null>(`${AT_STEP}
${LUA_EVEN_IF_FULL}
if redis.call("HGET", claims, ARGV[2]) == ARGV[3] then redis.call("HSET", claims, ARGV[2], -ARGV[3]) end`);

export const completeTask = script<number | null>(`${AT_STEP}
redis.call("HDEL", tasks, ARGV[2])
return redis.call("HLEN", tasks)`);

export const dropWaiting = script<number | null>(`${AT_STEP}
for _, index in ipairs(redis.call("HKEYS", tasks)) do
  if tonumber(redis.call("HGET", claims, index) or 0) <= 0 then redis.call("HDEL", tasks, index) end
end
return redis.call("HLEN", tasks)`);

export const pendingTasks = script<string[] | null>(`${AT_STEP}
return redis.call("HKEYS", tasks)`);

/**
 * Arguments: step, the refused changes as "next<previous" words, stage, then pairs of UID and JSON that begins with the
 * outcome, or is empty to remove the entry. A sweep or a restore only rewrites entries, and what it did must be recorded even in a full Redis.
 */
export const putEntries = script<null>(`${AT_STEP}
if ARGV[3] == "sweep" or ARGV[3] == "restore" then ${LUA_EVEN_IF_FULL} end
local function outcomeOf(json) return json and string.match(json, '^{"outcome":"(%a+)"') end
local changes = {}
for i = 4, #ARGV, 2 do
  local outcome, previous = outcomeOf(ARGV[i + 1]), outcomeOf(redis.call("HGET", entries, ARGV[i]))
  if not (outcome and previous and string.find(ARGV[2], outcome .. "<" .. previous, 1, true)) then
    if outcome then
      redis.call("HSET", entries, ARGV[i], ARGV[i + 1])
      changes[outcome] = (changes[outcome] or 0) + 1
    else
      redis.call("HDEL", entries, ARGV[i])
    end
    if previous then changes[previous] = (changes[previous] or 0) - 1 end
  end
end
for outcome, change in pairs(changes) do redis.call("HINCRBY", counts, outcome, change) end
if redis.call("PTTL", run) == -1 then return nil end
redis.call("PEXPIRE", entries, ${RETENTION_MS})
redis.call("PEXPIRE", counts, ${RETENTION_MS})`);

export const putData = script<null>(`${AT_STEP}
redis.call("HSET", data, ARGV[2], ARGV[3])
redis.call("PEXPIRE", data, ${RETENTION_MS})`);
