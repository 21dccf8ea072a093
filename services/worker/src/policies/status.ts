import type { EventDetails } from "@kubesweep/kube";
import type { Condition, Policy, PolicyStatus } from "@kubesweep/policy";
import { withCascades } from "@kubesweep/run";
import type { LastRun, Standing } from "./active-run.ts";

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

export function readiness(policy: Policy, standings: Standing[]): Readiness {
  for (const standing of standings) {
    const reason = TROUBLES[standing.lastRun?.reason ?? ""];
    if (reason) return { status: "False", reason, message: describe(standing) };
  }
  const held = standings.find(isHeld);
  if (held) return ready(held.lastRun?.reason === "paused" ? "Paused" : "AwaitingApproval", describe(held));
  if (policy.watch) return ready("Watching", "Runs when an object in scope becomes garbage.");
  if (policy.schedule || policy.every)
    return ready("Scheduled", `Runs ${policy.every ? `every ${policy.every}` : `at "${policy.schedule}"`}.`);
  const finished = standings.every(({ activeRun, nextRunTime }) => !activeRun && !nextRunTime);
  return finished
    ? ready("Completed", "It has run once, and runs again when its spec changes.")
    : ready("Running", "It is running once.");
}

function isHeld({ lastRun, activeRun }: Standing): boolean {
  return lastRun?.state === "held" && lastRun.id === activeRun?.id;
}

function describe(standing: Standing): string {
  const { name, lastRun } = standing;
  const advice = isHeld(standing) && lastRun?.reason !== "paused" ? ` Run \`kubesweep approve ${lastRun?.id}\`.` : "";
  return `${name && `${name}: `}${lastRun?.message}${advice}`;
}

function ready(reason: string, message: string): Readiness {
  return { status: "True", reason, message };
}

/** The fields that sum up all clusters, for `kubectl get`. */
export function overClusters(standings: Standing[]): Pick<PolicyStatus, "lastRun" | "nextRunTime" | "clusters"> {
  const lastRuns = standings.flatMap(({ lastRun }) => lastRun ?? []).sort((a, b) => b.time.localeCompare(a.time));
  const [nextRunTime] = standings.flatMap((standing) => standing.nextRunTime ?? []).sort();
  return { lastRun: lastRuns[0], nextRunTime, clusters: standings };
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
      message: `Run ${id} deleted ${withCascades(counts.deleted, counts.cascaded)}.`,
      key: id,
    };
  if (state !== "done" || counts.planned === 0 || counts.gone > 0) return undefined;
  return {
    type: "Normal",
    reason: "Reported",
    message: `Run ${id} would delete ${withCascades(counts.planned, counts.cascaded)}.`,
    key: String(counts.planned),
  };
}
