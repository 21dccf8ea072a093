import type { PolicyInput } from "@kubesweep/policy";
import { follow, noCounts, type Report, stopFor, withCascades } from "@kubesweep/run";
import { confirm } from "./consent.ts";
import { exitCodeOf, worstOf } from "./exit-codes.ts";
import type { OutputFlags } from "./flags.ts";
import { whoAmI } from "./local.ts";
import { printJson } from "./print/json.ts";
import { printCaveats, printHeading, printNames, printObjects, printTotals } from "./print/report.ts";
import { Screen } from "./print/screen.ts";
import type { Session } from "./session.ts";
import { interruption } from "./signals.ts";

export interface Start {
  cluster?: string;
  /** Returns the run's id. */
  begin(): Promise<string>;
}

export function submitting({ runs }: Session, cluster: string | undefined, policy: () => Promise<PolicyInput>): Start {
  // From the start of the process, not of the run: a manifest on stdin is as old as that.
  const options = { requestedBy: whoAmI(), requestedAt: Math.floor(performance.timeOrigin) };
  return { cluster, begin: async () => (await runs.submit(await policy(), options)).id };
}

/** Sees runs through, side by side: their plans, the question, progress and totals. Sets the exit code. */
export async function collect(session: Session, starts: Start[], { output }: OutputFlags): Promise<void> {
  const { runs } = session;
  const several = starts.length > 1;
  const isTable = output === "table" || output === "wide";
  const signal = interruption();
  const screen = new Screen();

  async function settle(id: string): Promise<Report> {
    await follow(runs, id, { signal, onProgress: (report) => screen.showProgress(report) });
    return runs.get(id);
  }

  function ask(plan: Report): Promise<boolean | undefined> | false {
    printHeading(plan);
    // A person who is about to be asked must see the plan, wherever stdout goes.
    if (process.stderr.isTTY) printObjects(process.stderr, plan, plan.objects, output);
    else if (isTable) printObjects(process.stdout, plan, plan.objects, output);
    printCaveats(plan);
    const question = `Delete ${withCascades(plan.counts.planned, plan.counts.cascaded)}${plan.backedUp ? "" : ", with no backup"}?`;
    return !signal.aborted && confirm(question, signal);
  }

  function conclude(report: Report, plan?: Report): Report {
    if (several || (!plan && report.server)) printHeading(report);
    if (isTable)
      printObjects(process.stdout, report, plan ? surprises(report, plan) : report.objects, plan ? "wide" : output);
    if (output === "name") printNames(report);
    printCaveats(plan ? { notes: [], gaps: report.gaps.slice(plan.gaps.length) } : report);
    printTotals(report, session.again, !session.clusters);
    return report;
  }

  async function seeThrough({ begin }: Start): Promise<Report> {
    const plan = await settle(await begin());
    if (plan.stop?.reason !== "consent") return screen.inTurn(() => conclude(plan));
    const consent = await screen.inTurn(() => ask(plan));
    if (consent !== undefined) await (consent ? runs.approve(plan.id) : runs.cancel(plan.id));
    const report = consent === undefined ? plan : await settle(plan.id);
    return screen.inTurn(() => conclude(report, plan));
  }

  const reports = await Promise.all(
    starts.map((start) =>
      seeThrough(start).catch((error) =>
        screen.inTurn(() => {
          if (!several) throw error;
          return conclude(failure(start, error));
        }),
      ),
    ),
  );
  if (output === "json") await printJson(several ? reports : reports[0]);
  process.exitCode = worstOf(reports.map((report) => exitCodeOf(report, signal.aborted)));
}

/** What did not go as the plan said. */
function surprises(report: Report, plan: Report): Report["objects"] {
  const before = new Map(plan.objects.map(({ uid, outcome }) => [uid, outcome]));
  return report.objects.filter(
    ({ uid, outcome }) => ["failed", "kept", "cascaded"].includes(outcome) && before.get(uid) !== outcome,
  );
}

/** Of several clusters each gets a report, even one whose run could not be started or followed. */
function failure({ cluster = "" }: Start, error: Error): Report {
  const stop = stopFor(error) ?? { reason: "error", message: error.message };
  const unknown = {
    id: "",
    policy: "",
    counts: noCounts(),
    objects: [],
    total: 0,
    gaps: [],
    notes: [],
    backedUp: false,
  };
  return {
    ...unknown,
    cluster,
    requestedBy: whoAmI(),
    startedAt: new Date(performance.timeOrigin).toISOString(),
    state: "failed",
    stop,
  };
}
