export const BUSY = Symbol("busy");

/** Lets this many calls run at once. Another is turned away, not queued, since waiting would hold its job's place. */
export function slots(count: number): <T>(act: () => Promise<T>) => Promise<T | typeof BUSY> {
  let free = count;
  return async (act) => {
    if (free === 0) return BUSY;
    free--;
    try {
      return await act();
    } finally {
      free++;
    }
  };
}
