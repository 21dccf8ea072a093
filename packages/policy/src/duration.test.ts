import fc from "fast-check";
import { expect, test } from "vitest";
import { formatDuration, parseDuration } from "./duration.ts";
import { InputError } from "./input-error.ts";

const HOUR = 3_600_000;

test.each([
  ["0", 0],
  ["0s", 0],
  ["1ns", 1],
  ["2000µs", 2],
  ["300ms", 300],
  ["1h30m", 1.5 * HOUR],
  ["1.1h", 3_960_000],
  [".5h", HOUR / 2],
  ["+1.h", HOUR],
  ["1w2d", 9 * 24 * HOUR],
  ["5200w", 5200 * 168 * HOUR],
])("reads %s as %d ms", (text, ms) => {
  expect(parseDuration(text)).toBe(ms);
});

test.each([
  "",
  "+",
  "10",
  "00",
  "10ay",
  "-1h",
  "1h-5m",
  "1h30",
  "h",
  ".h",
  "1H",
  "1y",
  " 1h",
  "1h 5m",
  "1e3s",
  "16000w",
])("refuses %j rather than guess", (text) => {
  expect(() => parseDuration(text)).toThrow(InputError);
});

test("shows an age in its largest unit", () => {
  const ages = [-5, 45_900, 12 * 60_000, 3.9 * HOUR, 40 * 24 * HOUR];
  expect(ages.map(formatDuration)).toEqual(["0s", "45s", "12m", "3h", "40d"]);
});

test("a formatted age reads back as no more than it was, and more than half", () => {
  fc.assert(
    fc.property(fc.integer({ min: 1000, max: 9e12 }), (ms) => {
      const read = parseDuration(formatDuration(ms));
      expect(read).toBeLessThanOrEqual(ms);
      expect(read).toBeGreaterThan(ms / 2);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("any text is an InputError or whole milliseconds", () => {
  const unit = fc.constantFrom(..."0019..smhdwnu+- e");
  fc.assert(
    fc.property(fc.oneof(fc.string({ unit }), fc.string({ unit: "binary" })), (text) => {
      let ms: number;
      try {
        ms = parseDuration(text);
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
        return;
      }
      expect(Number.isSafeInteger(ms) && ms >= 0).toBe(true);
    }),
    { seed: 1, numRuns: 3000 },
  );
});
