import type { Overview } from "../../src/contract.ts";

export interface Bar {
  /** In epoch milliseconds. */
  from: number;
  count: number;
}

/** `length` bars of `stepMs`, oldest first. The last holds `now`, and whatever a clock that runs ahead has counted. */
export function barsOf(deletes: Overview["deletes"], length: number, stepMs: number, now: number): Bar[] {
  const first = (Math.floor(now / stepMs) - length + 1) * stepMs;
  const bars = Array.from({ length }, (_, index) => ({ from: first + index * stepMs, count: 0 }));
  for (const { at, count } of deletes) {
    const bar = bars[Math.min(Math.floor((Date.parse(at) - first) / stepMs), length - 1)];
    if (bar) bar.count += count;
  }
  return bars;
}

/** The top of an axis: a round number, whose half is whole too. */
export function ceilingOf(highest: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(highest, 1)));
  return power * ([2, 4, 6, 8].find((step) => step * power >= highest) ?? 10);
}
