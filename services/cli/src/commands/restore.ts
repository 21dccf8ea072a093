import { setFlagsFromString } from "node:v8";
import { plural } from "@kubesweep/policy";
import {
  errorOf,
  follow,
  type Report,
  type RestoreOptions,
  type Runs,
  restorationOf,
  wasRefused,
} from "@kubesweep/run";
import { confirm } from "../consent.ts";
import { EXIT } from "../exit-codes.ts";
import type { RunFlags } from "../flags.ts";
import { whoAmI } from "../local.ts";
import { printJson } from "../print/json.ts";
import { printHeading } from "../print/report.ts";
import { printRestored, printRestoredNames, printRestoredTotals } from "../print/restoration.ts";
import { Screen } from "../print/screen.ts";
import { say } from "../print/text.ts";
import { onlyContext, openSession } from "../session.ts";
import { interruption } from "../signals.ts";

export async function restore(id: string, objects: string[], flags: RunFlags): Promise<void> {
  // On a large machine V8 lets the heap grow to four times what is live. A restore waits on the server, so twice is enough.
  setFlagsFromString("--heap-growing-percent=100");
  const { runs } = await openSession(flags);
  const options = { objects, context: onlyContext(flags), requestedBy: whoAmI() };
  const plan = flags.yes && !flags.dryRun ? undefined : await runs.restore(id, { ...options, dryRun: true });
  if (plan) printHeading(plan);
  const asks = plan !== undefined && !flags.dryRun && plan.counts.planned > 0;
  const isShown = asks && process.stderr.isTTY;
  if (isShown) printRestored(process.stderr, plan);
  const consent = asks ? await confirm(`Restore ${plural(plan.counts.planned, "object")}?`) : !plan;
  if (asks && !consent) process.exitCode = EXIT.stopped;
  if (consent === undefined) say("There is no terminal to ask on. Pass --yes to restore, or --dry-run to only plan.");

  const report = consent ? await seeThrough(runs, id, options) : undefined;
  const result = report ? restorationOf(report) : (plan as NonNullable<typeof plan>);
  if (!plan) printHeading(result);
  const { restored, failed } = result.counts;
  if (flags.output === "json") await printJson(result);
  else if (flags.output === "name") printRestoredNames(result);
  else if (!isShown || (report && failed > 0)) printRestored(process.stdout, result);
  printRestoredTotals(result);
  if (restored > 0) say("No policy takes them for a day: they are marked kubesweep.dev/keep-until.");
  if (report?.stop) say(report.state === "failed" ? `error: ${report.stop.message}` : report.stop.message, "red");
  if (report?.state === "cancelled") process.exitCode = EXIT.interrupted;
  else if (report?.stop || failed > 0 || result.damaged > 0 || result.endIsLost) process.exitCode = EXIT.failed;
}

/** Ctrl-C cancels it. */
async function seeThrough(runs: Runs, id: string, options: RestoreOptions): Promise<Report> {
  const signal = interruption();
  const screen = new Screen();
  const started = await runs.startRestore(id, options);
  await follow(runs, started.id, { signal, onProgress: (report) => screen.showProgress(report) });
  const report = await runs.get(started.id);
  if (report.stop && wasRefused(report)) throw errorOf(report.stop);
  return report;
}
