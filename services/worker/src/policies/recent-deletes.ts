import { timestamp } from "@kubesweep/policy";

/** What a watching policy has deleted, by the minute. It counts against `maxDeletes` for an hour. */
type RecentDeletes = { minute: string; count: number }[];

const MINUTE_MS = 60_000;
const HOUR_MS = 3_600_000;

export function deletesInLastHour(deletes: RecentDeletes | undefined, now: number): number {
  return unexpired(deletes, now).reduce((sum, { count }) => sum + count, 0);
}

export function withDeletes(deletes: RecentDeletes | undefined, now: number, count: number): RecentDeletes | undefined {
  const minute = timestamp(now - (now % MINUTE_MS));
  const total = count + (deletes?.find((entry) => entry.minute === minute)?.count ?? 0);
  const earlier = unexpired(deletes, now).filter((entry) => entry.minute !== minute);
  const all = total > 0 ? [...earlier, { minute, count: total }] : earlier;
  return all.length > 0 ? all : undefined;
}

function unexpired(deletes: RecentDeletes | undefined, now: number): RecentDeletes {
  return (deletes ?? []).filter(({ minute }) => Date.parse(minute) + MINUTE_MS > now - HOUR_MS);
}
