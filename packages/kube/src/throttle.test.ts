import { setImmediate as tick } from "node:timers/promises";
import { expect, test } from "vitest";
import { Throttle } from "./throttle.ts";

async function mostInFlight(throttle) {
  let [inFlight, most] = [0, 0];
  const send = async () => {
    most = Math.max(most, ++inFlight);
    await tick();
    inFlight--;
  };
  await Promise.all(Array.from({ length: 50 }, () => throttle.run(send)));
  return most;
}

test("a burst of 429s halves the requests in flight once, and successes win them back", async () => {
  const throttle = new Throttle(8);
  expect(await mostInFlight(throttle)).toBe(8);

  throttle.slowDown();
  throttle.slowDown();
  expect(await mostInFlight(throttle)).toBe(4);

  for (let successes = 0; successes < 100; successes++) throttle.speedUp();
  expect(await mostInFlight(throttle)).toBe(8);
});

test("a request that is aborted while it waits is never sent", async () => {
  const throttle = new Throttle(1);
  const controller = new AbortController();
  const sent = [];
  const first = throttle.run(async () => controller.abort());
  const second = throttle.run(async () => sent.push("second"), controller.signal);

  await first;
  await expect(second).rejects.toThrow();
  expect(sent).toEqual([]);
});
