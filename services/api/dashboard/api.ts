import type { Stop } from "@kubesweep/run";
import { API_ROOT } from "../src/limits.ts";

export type Query = Record<string, string | number | undefined>;

/** Its message is for the user. The status is 0 if nothing answered. */
export class RequestError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }

  /** The service or its Redis is away, which the banner of every page says. */
  get isOutage(): boolean {
    return this.status === 0 || this.status >= 502;
  }
}

/** Dispatches `unauthorized` when the service no longer knows this browser. */
export const refusals = new EventTarget();

export async function call<T>(method: string, path: string, init: RequestInit = {}): Promise<T> {
  const response = await fetch(API_ROOT + path, { method, ...init }).catch(() => {
    throw new RequestError(0, "Can't reach kubesweep. Is the service running?");
  });
  const answer: { error?: Stop } | undefined = await response.json().catch(() => undefined);
  if (response.status === 204 || (response.ok && answer)) return answer as T;
  if (response.status === 401) refusals.dispatchEvent(new Event("unauthorized"));
  throw new RequestError(response.status, answer?.error?.message ?? `The service answered HTTP ${response.status}.`);
}

/** Empty values are left out. */
export function withQuery(path: string, query: Query): string {
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    value === undefined || value === "" ? [] : [[name, String(value)]],
  );
  return pairs.length > 0 ? `${path}?${new URLSearchParams(pairs)}` : path;
}

export { runPath } from "../src/run-path.ts";
