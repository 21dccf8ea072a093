import type { FaultProxy, Match } from "../../testbed/fault-proxy.ts";

export interface Gate {
  /** How many requests it has stopped. */
  readonly held: number;
  open(): void;
}

/** Lets this many matching requests through, and holds the later ones until it is opened. */
export function gateAfter(proxy: FaultProxy, match: Match, passing: number): Gate {
  let open: () => void;
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  proxy.intercept(match, () => {}, { times: passing });
  const holding = proxy.intercept(match, () => opened);
  return {
    open,
    get held() {
      return holding.hits;
    },
  };
}
