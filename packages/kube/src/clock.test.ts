import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { ServerClock } from "./clock.ts";

const START = Date.parse("2027-01-02T00:00:00Z");

afterEach(() => vi.useRealTimers());

/** The error of the clock after answers at these local times, from a server that leads us by `lead`. */
function errorAfter(times, lead, clock = new ServerClock()) {
  for (const time of times)
    clock.observe(new Date(START + time + lead).toUTCString(), START + time - 2, START + time + 2);
  vi.setSystemTime(START + times.at(-1));
  return clock.now() - (Date.now() + lead);
}

const times = fc.array(fc.nat(10_000), { minLength: 1 }).map((all) => all.sort((a, b) => a - b));

test("is exact when the clocks agree", () => {
  fc.assert(
    fc.property(times, (at) => errorAfter(at, 0) === 0),
    { seed: 1 },
  );
});

test("is never ahead of a server whose clock differs, and about a second behind at most", () => {
  const lead = fc.oneof(fc.integer({ min: 1100, max: 1e8 }), fc.integer({ min: -1e8, max: -1100 }));
  fc.assert(
    fc.property(times, lead, (at, by) => {
      expect(errorAfter(at, by)).toBeLessThanOrEqual(0);
      expect(errorAfter(at, by)).toBeGreaterThan(-1010);
    }),
    { seed: 2 },
  );
});

test("follows a clock that is set back", () => {
  const clock = new ServerClock();
  errorAfter([0, 500], 3_600_000, clock);
  expect(errorAfter([1000], -3_600_000, clock)).toBeLessThanOrEqual(0);
});
