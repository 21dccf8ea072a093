import { parseDuration } from "./duration.ts";
import { InputError } from "./input-error.ts";
import { declarationOf } from "./rules/index.ts";
import { namesKinds } from "./rules/narrowing.ts";
import type { Policy } from "./schema.ts";

export async function checkTrigger(policy: Policy): Promise<void> {
  const { rule, schedule, timeZone, every, watch } = policy;
  const triggers = [schedule, every, watch].filter(Boolean).length;
  if (triggers > 1) throw new InputError("Set only one of schedule, every and watch.");
  const { notStoredBecause, notWatchedBecause, kinds } = declarationOf(rule);
  if (triggers > 0 && notStoredBecause) {
    throw new InputError(`${rule} has no trigger, because ${notStoredBecause}. Run it after each deploy.`);
  }
  if (watch && notWatchedBecause)
    throw new InputError(`${rule} can't be watched, because ${notWatchedBecause}. Set every.`);
  if (watch && policy.confinedTo && !kinds && !namesKinds(policy)) {
    throw new InputError("A SweepPolicy with watch must name its kinds, without patterns.");
  }
  if (every !== undefined && parseDuration(every) < 1000) throw new InputError("every must be 1s or more.");
  if (timeZone !== undefined && schedule === undefined) throw new InputError("timeZone needs a schedule.");
  if (schedule !== undefined) await nextOccurrence(schedule, timeZone, Date.now());
}

/** When a cron schedule next fires after `after`, in epoch milliseconds. */
export async function nextOccurrence(schedule: string, timeZone = "UTC", after: number): Promise<number> {
  try {
    new Intl.DateTimeFormat("en", { timeZone });
  } catch {
    throw new InputError(`timeZone: ${JSON.stringify(timeZone)} is not an IANA time zone, such as Europe/Paris.`);
  }
  const { CronExpressionParser } = await import("./cron.ts");
  try {
    // The library also takes fewer fields, and a sixth for seconds. Neither means what it does in a CronJob.
    if (!/^\s*(@\w+|\S+(\s+\S+){4})\s*$/.test(schedule)) throw new Error("it needs five fields");
    const known = schedule.trim().replace(/^@midnight$/, "@daily");
    return CronExpressionParser.parse(known, { tz: timeZone, currentDate: after }).next().getTime();
  } catch (error) {
    throw new InputError(`schedule: ${(error as Error).message}. Write it as for a CronJob, such as "0 3 * * *".`);
  }
}
