import { setTimeout as sleep } from "node:timers/promises";

/** Calls `act` now and then `ms` after each call has ended, until `signal` aborts. A failure is told, and ends nothing. */
export async function repeat(
  ms: number,
  signal: AbortSignal,
  act: () => Promise<unknown>,
  onError: (error: unknown) => void,
): Promise<void> {
  let failing = false;
  while (!signal.aborted) {
    try {
      await act();
      failing = false;
    } catch (error) {
      // Once for a run of failures: some chores repeat ten times a second.
      if (!failing && !signal.aborted) onError(error);
      failing = true;
    }
    await sleep(ms, undefined, { signal }).catch(() => undefined);
  }
}
