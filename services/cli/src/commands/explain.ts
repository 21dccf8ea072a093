import { refText } from "@kubesweep/graph";
import { formatDuration } from "@kubesweep/policy";
import { type Explanation, type Forecast, parseObjectName } from "@kubesweep/run";
import { EXIT } from "../exit-codes.ts";
import type { OutputFlags, TargetFlags } from "../flags.ts";
import { printJson } from "../print/json.ts";
import { printCaveats } from "../print/report.ts";
import { printLines } from "../print/text.ts";
import { onlyContext, openSession } from "../session.ts";

export async function explain(
  object: string,
  flags: TargetFlags & OutputFlags & { namespace?: string },
): Promise<void> {
  const { kind, name, namespace = flags.namespace } = parseObjectName(object);
  const { runs, again } = await openSession(flags);
  const answer = await runs.explain({ kind, name, namespace, context: onlyContext(flags) });
  if (flags.output === "json") await printJson(answer);
  else printLines(answer.live ? ofLiving(answer) : ofGone(answer, again));
  printCaveats({ notes: answer.notes, gaps: [] });
  if (!answer.live && !answer.deletion) process.exitCode = EXIT.failed;
}

function ofGone({ object, cluster, deletion, notes }: Explanation, again: string): string[] {
  if (!deletion) {
    const elsewhere = again.includes("--remote") ? "" : " For a service's runs, add --remote.";
    return [`${refText(object)} does not exist on ${cluster}, and no run on record here deleted it.${elsewhere}`];
  }
  const { runId, policy, requestedBy, at, message, undo } = deletion;
  return [
    `${refText(object)} was deleted ${since(at)} ago by run ${runId}, policy ${policy}, for ${requestedBy}: ${message}.`,
    undo ? `Undo: ${undo}${again}` : `There is no backup of it${notes.length > 0 ? " that can be read" : ""}.`,
  ];
}

function ofLiving({ object, cluster, terminating, claims, guard, notes }: Explanation): string[] {
  if (terminating)
    return [
      `${refText(object)} on ${cluster} has been terminating for ${since(terminating.since)}: ${terminating.message}.`,
    ];
  const seen = notes.length > 0 ? " that could be read" : "";
  return [
    `${refText(object)} is live on ${cluster}.`,
    ...(claims.length > 0 ? claims.map(describe) : [`No policy or ConditionalTTL${seen} would take it.`]),
    guard
      ? `The guard ${guard.reason} keeps it from ${REACH[guard.reason] ?? "a run that doesn't lift it"}: ${because(guard)}.`
      : "No guard would keep it from a run that selected it.",
  ];
}

const REACH: Record<string, string> = { "keep-marker": "every run" };
const VERBS = { delete: "deletes it", approve: "asks to delete it", report: "reports it" };

function describe(claim: Forecast): string {
  const { by, action, verdict, at } = claim;
  if (verdict === "keeps") return `${by} keeps it: ${because(claim)}.`;
  const when = at
    ? `in ${formatDuration(Math.max(0, Date.parse(at) - Date.now()))}, at ${at}`
    : action
      ? "at its next run"
      : "now";
  return `${by} ${action ? VERBS[action] : "would take it"} ${when}${at ? ". By then" : ""}: ${claim.message}.`;
}

function since(time: string): string {
  return formatDuration(Math.max(0, Date.now() - Date.parse(time)));
}

function because({ message, liftedBy }: { message: string; liftedBy?: string }): string {
  return liftedBy ? `${message} (${liftedBy})` : message;
}
