import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { parseDate } from "./date.ts";
import { InputError } from "./input-error.ts";

const NOON = Date.UTC(2027, 0, 31, 12);

test.each([
  ["2027-01-31", Date.UTC(2027, 0, 31)],
  ["2028-02-29", Date.UTC(2028, 1, 29)],
  ["2027-01-31T12:00", NOON],
  ["2027-01-31T12:00:00", NOON],
  ["2027-01-31T120000Z", NOON],
  ["2027-01-31t12:00:00z", NOON],
  ["2027-01-31 12:00:00Z", NOON],
  ["2027-01-31T12:00:00.250000000Z", NOON + 250],
  ["2027-02-01T02:00:00+14:00", NOON],
])("reads %s whatever the local zone", (text, ms) => {
  vi.stubEnv("TZ", "Pacific/Kiritimati");
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(parseDate(text)).toBe(ms);
});

test.each([
  ...["", "2027", "1801396800", "31/01/2027", "2027-1-31", "tomorrow", "2027-01-31T12", "2027-01-31Z", " 2027-01-31"],
  ...["2027-02-30", "2027-02-29", "2027-13-01", "2027-01-00", "2027-01-31T24:00", "2027-01-31T12:60"],
  "2027-01-31T12:00:00+25:00",
])("refuses %j", (text) => {
  expect(() => parseDate(text)).toThrow(InputError);
});

test("reads back every instant that it is given in RFC 3339", () => {
  const dates = fc.date({ min: new Date("0001-01-01"), max: new Date("9999-12-31"), noInvalidDate: true });
  fc.assert(
    fc.property(dates, (date) => {
      expect(parseDate(date.toISOString())).toBe(date.getTime());
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("a date with one character changed is an InputError or an instant", () => {
  const date = "2027-02-28T23:50:50.5+10:00";
  fc.assert(
    fc.property(fc.nat(date.length), fc.constantFrom(..."012349:-+.TZ é", ""), (at, character) => {
      let ms: number;
      try {
        ms = parseDate(date.slice(0, at) + character + date.slice(at + 1));
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
        return;
      }
      expect(Number.isSafeInteger(ms)).toBe(true);
    }),
    { seed: 1, numRuns: 1500 },
  );
});
