import { InputError, quoted } from "./input-error.ts";

const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/i;
/** A label's value cannot hold a colon, so Kyverno spells the time without. */
const LABEL_TIME = /T(\d\d)(\d\d)(\d\d)Z$/i;

/** Reads RFC 3339, or its date with less or no time, as epoch milliseconds. No zone means UTC, never the local one. */
export function parseDate(text: string): number {
  const [, day, time = "00:00", zone = "Z"] = DATE.exec(text.replace(LABEL_TIME, "T$1:$2:$3Z")) ?? [];
  if (day === undefined) {
    throw new InputError(`${quoted(text)} is not a date; write it as 2027-01-31 or 2027-01-31T12:00:00Z`);
  }
  const instant = Date.parse(`${day}T${time}${zone.toUpperCase()}`);
  // Date.parse rolls February 30 and 24:00 over to the next day.
  if (Number.isNaN(instant) || !new Date(`${day}T${time}Z`).toISOString().startsWith(day)) {
    throw new InputError(`${quoted(text)} is not on the calendar; check the month, the day, the time and the zone`);
  }
  return instant;
}
