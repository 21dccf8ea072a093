import { InputError, quoted } from "./input-error.ts";
import { LIMITS } from "./limits.ts";

const MILLISECOND = 1_000_000n;
const SECOND = 1000n * MILLISECOND;
const NANOSECONDS = new Map<string, bigint>([
  ["ns", 1n],
  ["us", 1000n],
  ["\u00b5s", 1000n],
  ["\u03bcs", 1000n],
  ["ms", MILLISECOND],
  ["s", SECOND],
  ["m", 60n * SECOND],
  ["h", 3600n * SECOND],
  ["d", 86_400n * SECOND],
  ["w", 604_800n * SECOND],
]);
const PART = /(?=\.?\d)(\d*)(?:\.(\d*))?([^\d.]+)/gy;

/**
 * Reads a Go duration, with `d` and `w` added, as milliseconds. A part of a millisecond is rounded up, so that nothing
 * expires early. A bare number or a negative duration is refused: guessing would delete something.
 */
export function parseDuration(text: string): number {
  const unsigned = text.replace(/^\+/, "");
  if (unsigned === "0") return 0;
  if (unsigned === "" || text.length > LIMITS.durationLength) throw notADuration(text);
  let total = 0n;
  let consumed = 0;
  for (const [part, whole, fraction = "", unitName = ""] of unsigned.matchAll(PART)) {
    const unit = NANOSECONDS.get(unitName);
    if (unit === undefined) throw notADuration(text);
    total += (BigInt(whole + fraction) * unit) / 10n ** BigInt(fraction.length);
    consumed += part.length;
  }
  if (consumed < unsigned.length) throw notADuration(text);
  if (total >= 2n ** 63n) throw new InputError(`the duration ${quoted(text)} is too long; the most is 292 years`);
  return Number((total + MILLISECOND - 1n) / MILLISECOND);
}

function notADuration(text: string): InputError {
  return new InputError(
    `${quoted(text)} is not a duration; write a positive number and a unit (ms, s, m, h, d or w), as in 90s, 1h30m or 7d`,
  );
}

/** An age as kubectl's tables show it: its largest unit, rounded down. */
export function formatDuration(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m`;
  if (seconds < 86_400) return `${Math.floor(seconds / 3600)}h`;
  return `${Math.floor(seconds / 86_400)}d`;
}
