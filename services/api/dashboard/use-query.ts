import { useEffect, useState } from "preact/hooks";
import { call, type RequestError } from "./api.ts";

export interface Reading<T> {
  /** The last answer. It stays while another is on its way or has failed, so that the page doesn't jump. */
  data?: T;
  error?: RequestError;
  reload(): void;
}

const RETRY_MS = 2000;
/** A slow answer is asked for less often, so that a page left open on a huge run doesn't occupy the service. */
const REST_FACTOR = 4;

/**
 * Reads `path` now, and again for as long as `againIn` gives a delay or the service is away. A new `version` reads it
 * at once. A hidden tab waits.
 */
export function useQuery<T>(path: string, againIn?: (data: T) => number | undefined, version?: unknown): Reading<T> {
  const [reading, setReading] = useState<Omit<Reading<T>, "reload">>({});
  const [reloads, setReloads] = useState(0);

  useEffect(() => {
    const stop = new AbortController();
    const { signal } = stop;
    let timer: number | undefined;
    const readWhenVisible = (): void => {
      if (document.hidden) document.addEventListener("visibilitychange", read, { once: true, signal });
      else void read();
    };
    async function read(): Promise<void> {
      const began = performance.now();
      let delay: number | undefined;
      try {
        const data = await call<T>("GET", path, { signal });
        if (signal.aborted) return;
        setReading({ data });
        delay = againIn?.(data);
        delay &&= Math.max(delay, REST_FACTOR * (performance.now() - began));
      } catch (caught) {
        if (signal.aborted) return;
        const error = caught as RequestError;
        setReading(({ data }) => ({ data, error }));
        delay = error.isOutage || (againIn && error.status === 500) ? RETRY_MS : undefined;
      }
      if (delay) timer = window.setTimeout(readWhenVisible, delay);
    }
    void read();
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [path, version, reloads]);

  return { ...reading, reload: () => setReloads((count) => count + 1) };
}
