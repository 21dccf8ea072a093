import type { Report, RunState } from "@kubesweep/run/report";
import type { VNode } from "preact";
import { Badge } from "../parts/badge.tsx";

/** A restore goes through the states of a sweep, whose names would say that it deletes. */
const OF_RESTORE: Partial<Record<RunState, string>> = {
  discovering: "planning",
  marking: "planning",
  sweeping: "restoring",
};

export function State({ report: { state, restores } }: { report: Report }): VNode {
  const word = restores && OF_RESTORE[state];
  return word ? <Badge word={word} tone="info" /> : <Badge word={state} />;
}
