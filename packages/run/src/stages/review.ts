import { distinctGaps, readByName } from "@kubesweep/graph";
import { distinctKinds } from "@kubesweep/kube";
import { type Entry, earliest, hasGone, type Limit, withFate } from "@kubesweep/plan";
import pMap from "p-map";
import type { RunStatus } from "../model/run.ts";
import { readAndDecide } from "../planning/decision.ts";
import { deployNotes } from "../planning/left-out.ts";
import { decidedBy } from "./decided.ts";
import { announce, markResults, type StageContext } from "./stage.ts";
import { warn } from "./warn.ts";

/** A server lists the rest of a selector's snapshot more slowly than the whole kind, so that pays only beside many. */
const WORTH_LEAVING_OUT = 1000;

export type Reviewed = Pick<RunStatus, "gaps" | "notes" | "nextDue" | "decided" | "blockedKinds"> & {
  planned: number;
  limit?: Limit;
};

/** Reads the evidence and decides over the whole plan. Nothing is deleted before it ends. */
export async function review(context: StageContext): Promise<Reviewed> {
  const { host, run, task, scope } = context;
  const [stored, results] = await Promise.all([host.store.entries(run.id), markResults(context)]);
  const unfound = await notFoundAgain(context, stored);
  const entries = unfound.size === 0 ? stored : stored.map((entry) => unfound.get(entry.uid) ?? entry);
  const marked = results.filter((result) => result !== undefined);
  const found = marked.flatMap(({ wanted }) => wanted);

  const notBefore = run.evidenceAfter ?? Date.now();
  // The first round's discovery may have just asked for the kinds.
  const kindsNotBefore = run.round === 0 ? run.requestedAt : notBefore;
  const whole = scope.lists.flatMap((list, index) => {
    const { knownAt: resourceVersion, listed = 0 } = results[index] ?? {};
    return resourceVersion && (list.selector === undefined || listed >= WORTH_LEAVING_OUT)
      ? { ...list, resourceVersion }
      : [];
  });
  const listed = run.round === 0 && run.markedFrom ? { lists: whole, startedAt: run.markedFrom } : undefined;
  const [decision, notes] = await Promise.all([
    readAndDecide(context, entries, { found, listed, notBefore, kindsNotBefore }),
    deployNotes(context, found),
  ]);
  await host.store.putEntries(task, [...unfound.values(), ...decision.changed], decision.dropped);
  const kept = decision.entries.filter(({ outcome }) => outcome === "kept");
  announce(context, run.round === 0 ? kept : [...unfound.values()]);
  await warn(
    context,
    marked.flatMap(({ expiring }) => expiring),
    entries,
    notBefore,
  );

  const blocked = kept.filter(({ reason }) => reason === "in-use" || reason === "holds-kept");
  return {
    planned: decision.planned + entries.filter((entry) => hasGone(entry) || entry.outcome === "failed").length,
    limit: decision.limit,
    gaps: distinctGaps([...scope.gaps, ...marked.flatMap(({ gaps }) => gaps), ...decision.gaps]),
    notes: [...scope.notes, ...notes, ...decision.notes],
    nextDue: marked.map(({ nextDue }) => nextDue).reduce(earliest, decision.nextDue),
    decided: decidedBy(context, decision),
    blockedKinds: distinctKinds(blocked),
  };
}

/** By UID: what an earlier round planned and this one did not find, as it should now read. */
async function notFoundAgain(context: StageContext, entries: Entry[]): Promise<Map<string, Entry>> {
  const missed = entries.filter(
    ({ outcome, round = 0 }) => round < context.run.round && (outcome === "planned" || outcome === "failed"),
  );
  const settle = async (entry: Entry): Promise<[string, Entry]> => {
    const { object, gap } = await readByName(context, entry);
    const message = "no longer garbage when the plan was made again";
    return [
      entry.uid,
      object || gap ? withFate(entry, { outcome: "kept", reason: "changed", message }) : { ...entry, outcome: "gone" },
    ];
  };
  return new Map(await pMap(missed, settle, { concurrency: context.cluster.connection.concurrency }));
}
