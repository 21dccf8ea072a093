import type { Report } from "@kubesweep/run";

export const EXIT = { done: 0, failed: 1, badInput: 2, stopped: 3, gaps: 4, interrupted: 130 } as const;

const WORST_FIRST: number[] = [EXIT.interrupted, EXIT.failed, EXIT.badInput, EXIT.stopped, EXIT.gaps];

/** One code for several runs. Bad input promises that nothing was deleted, so it stands only if all agree. */
export function worstOf(codes: number[]): number {
  const worst = WORST_FIRST.find((code) => codes.includes(code)) ?? EXIT.done;
  return worst === EXIT.badInput && codes.some((code) => code !== worst) ? EXIT.failed : worst;
}

export function exitCodeOf({ state, stop, counts, gaps }: Report, interrupted: boolean): number {
  const untouched = counts.deleted + counts.gone === 0;
  if (state === "cancelled") return interrupted ? EXIT.interrupted : untouched ? EXIT.stopped : EXIT.failed;
  if (state === "failed") return stop?.reason === "invalid" && untouched ? EXIT.badInput : EXIT.failed;
  if (counts.failed > 0) return EXIT.failed;
  if (stop) return EXIT.stopped;
  return gaps.length > 0 ? EXIT.gaps : EXIT.done;
}
