import { follow, plural, type Report, refText } from "@kubesweep/engine";
import type { PolicyInput } from "@kubesweep/policy";
import { confirm } from "./consent.ts";
import { EXIT, worstOf } from "./exit-codes.ts";
import type { OutputFlags } from "./flags.ts";
import { whoAmI } from "./local.ts";
import { printFailure } from "./print/failure.ts";
import { Progress } from "./print/progress.ts";
import { printCaveats, printHeading, printObjects, printTotals } from "./print/report.ts";
import { printJson, printLines, say } from "./print/text.ts";
import type { Session } from "./session.ts";
import { interruption } from "./signals.ts";

/** Starts a run, and returns its id. */
export type Start = () => Promise<string>;

export function submitting({ runs }: Session, policy: () => Promise<PolicyInput>): Start {
  // From the start of the process, not of the run: a manifest on stdin is as old as that.
  const options = { requestedBy: whoAmI(), requestedAt: Math.floor(performance.timeOrigin) };
  return async () => (await runs.submit(await policy(), options)).id;
}

/** Sees runs through, side by side: their plans, the question, progress and totals. Sets the exit code. */
export async function collect(
  session: Session,
  starts: Start[],
  { output, yes }: OutputFlags & { yes?: boolean },
): Promise<void> {
  const { runs } = session;
  const signal = interruption();
  const progress = new Progress();
  const settle = (id: string): Promise<Report> =>
    follow(runs, id, { signal, onProgress: (report) => progress.update(report) });
  let terminal: Promise<unknown> = Promise.resolve();
  let isFirst = true;

  /** One run at a time has the terminal. The others go on working. */
  function inTurn<T>(print: () => Promise<T> | T): Promise<T> {
    const turn = terminal.then(() =>
      progress.aside(() => {
        if (!isFirst) say();
        isFirst = false;
        return print();
      }),
    );
    terminal = turn.catch(() => undefined);
    return turn;
  }

  async function seeThrough(id: string): Promise<Report> {
    let shown: Set<string> | undefined;
    if ((await settle(id)).stop?.reason === "consent" && !yes) {
      const plan = await runs.get(id);
      shown = new Set(plan.objects.flatMap(({ uid, outcome }) => (outcome === "kept" ? uid : [])));
      const consent = await inTurn(() => {
        printHeading(plan);
        if (output === "table" || process.stderr.isTTY)
          printObjects(output === "table" && !isPiped() ? process.stdout : process.stderr, plan, plan.objects);
        printCaveats(plan);
        return signal.aborted
          ? false
          : confirm(
              `Delete ${plural(plan.counts.planned, "object")}${plan.backedUp ? "" : ", with no backup"}?`,
              signal,
            );
      });
      if (consent !== undefined) {
        await (consent ? runs.approve(id) : runs.cancel(id));
        await settle(id);
      }
    }
    const report = await runs.get(id);
    await inTurn(() => {
      if (!shown || starts.length > 1) printHeading(report);
      const isNews = ({ uid, outcome }: Report["objects"][number]): boolean =>
        !shown || outcome === "failed" || (outcome === "kept" && !shown.has(uid));
      if (output === "table") printObjects(process.stdout, report, report.objects.filter(isNews));
      if (output === "name") printNames(report);
      if (!shown) printCaveats(report);
      printTotals(report, session.again, !session.clusters);
    });
    return report;
  }

  const results = await Promise.all(
    starts.map((start) =>
      start()
        .then(seeThrough)
        .catch((error) => inTurn(() => printFailure(error))),
    ),
  );
  const reports = results.filter((result) => typeof result !== "number");
  if (output === "json" && (starts.length > 1 || reports[0])) printJson(starts.length > 1 ? reports : reports[0]);
  process.exitCode = worstOf(
    results.map((result) => (typeof result === "number" ? result : exitCodeOf(result, signal.aborted))),
  );
}

/** A person who is about to be asked must see the plan, wherever stdout goes. */
function isPiped(): boolean {
  return process.stderr.isTTY && !process.stdout.isTTY;
}

/** What went, or in a plan what would. */
export function printNames({ objects, counts, state }: Report): void {
  const isPlan = counts.deleted + counts.gone + counts.failed === 0 && state !== "cancelled" && state !== "failed";
  printLines(
    objects
      .filter(({ outcome }) => (isPlan ? outcome === "planned" : outcome === "deleted" || outcome === "gone"))
      .map(refText),
  );
}

function exitCodeOf({ state, stop, counts, gaps }: Report, interrupted: boolean): number {
  const untouched = counts.deleted + counts.gone === 0;
  if (state === "cancelled") return interrupted ? EXIT.interrupted : untouched ? EXIT.stopped : EXIT.failed;
  if (state === "failed") return stop?.reason === "invalid" && untouched ? EXIT.badInput : EXIT.failed;
  if (counts.failed > 0) return EXIT.failed;
  if (stop) return EXIT.stopped;
  return gaps.length > 0 ? EXIT.gaps : EXIT.done;
}
