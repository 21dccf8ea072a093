import { plural } from "@kubesweep/engine";
import type { EventDetails } from "@kubesweep/kube";
import type { Condition, Policy, PolicyStatus } from "@kubesweep/policy";
import type { Lane, LastRun } from "./active-run.ts";

export type Readiness = Pick<Condition, "status" | "reason" | "message">;

/** By why a run stopped or fell short. The others, such as a cancel, say nothing of the policy's health. */
const TROUBLES: Record<string, string> = {
  invalid: "InvalidPolicy",
  unreachable: "ClusterUnreachable",
  unauthorized: "Unauthorized",
  forbidden: "Forbidden",
  backup: "BackupFailed",
  error: "RunFailed",
  "delete-failed": "DeleteFailed",
  gaps: "Gaps",
  "max-deletes": "LimitExceeded",
};

export function readiness(policy: Policy, lanes: Lane[]): Readiness {
  for (const lane of lanes) {
    const reason = TROUBLES[lane.lastRun?.reason ?? ""];
    if (reason) return { status: "False", reason, message: describe(lane) };
  }
  const held = lanes.find(isHeld);
  if (held) return ready(held.lastRun?.reason === "paused" ? "Paused" : "AwaitingApproval", describe(held));
  if (policy.watch) return ready("Watching", "Runs when an object in scope becomes garbage.");
  if (policy.schedule || policy.every)
    return ready("Scheduled", `Runs ${policy.every ? `every ${policy.every}` : `at "${policy.schedule}"`}.`);
  const finished = lanes.every(({ activeRun, nextRunTime }) => !activeRun && !nextRunTime);
  return finished
    ? ready("Completed", "It has run once, and runs again when its spec changes.")
    : ready("Running", "It is running once.");
}

function isHeld({ lastRun, activeRun }: Lane): boolean {
  return lastRun?.state === "held" && lastRun.id === activeRun?.id;
}

function describe(lane: Lane): string {
  const { name, lastRun } = lane;
  const advice = isHeld(lane) && lastRun?.reason !== "paused" ? ` Run \`kubesweep approve ${lastRun?.id}\`.` : "";
  return `${name && `${name}: `}${lastRun?.message}${advice}`;
}

function ready(reason: string, message: string): Readiness {
  return { status: "True", reason, message };
}

/** The fields that sum up all lanes, for `kubectl get`. */
export function overLanes(lanes: Lane[]): Pick<PolicyStatus, "lastRun" | "nextRunTime" | "clusters"> {
  const lastRuns = lanes.flatMap(({ lastRun }) => lastRun ?? []).sort((a, b) => b.time.localeCompare(a.time));
  const [nextRunTime] = lanes.flatMap((lane) => lane.nextRunTime ?? []).sort();
  return { lastRun: lastRuns[0], nextRunTime, clusters: lanes };
}

/** A run that found nothing and had no trouble is not worth an Event. A trouble that repeats is one Event. */
export function eventFor({ id, state, counts, reason, message = "" }: LastRun): EventDetails | undefined {
  const trouble = TROUBLES[reason ?? ""];
  if (trouble) return { type: "Warning", reason: trouble, message: `Run ${id}: ${message}`, key: message };
  if (state === "held") return { type: "Normal", reason: "RunHeld", message: `Run ${id}: ${message}`, key: message };
  if (counts.deleted > 0)
    return {
      type: "Normal",
      reason: "Swept",
      message: `Run ${id} deleted ${plural(counts.deleted, "object")}.`,
      key: id,
    };
  if (state !== "done" || counts.planned === 0 || counts.gone > 0) return undefined;
  return {
    type: "Normal",
    reason: "Reported",
    message: `Run ${id} would delete ${plural(counts.planned, "object")}.`,
    key: String(counts.planned),
  };
}
