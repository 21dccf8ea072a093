import { earliest, guardPlan } from "../guards/index.ts";
import { record, type StageContext } from "../host.ts";
import type { Reviewed } from "../run/moves.ts";
import { distinctGaps } from "../scope/gaps.ts";
import { exceededLimit } from "./limits.ts";
import { markResults } from "./mark.ts";
import { irreversibleNotes, unseenWantedNotes } from "./notes.ts";
import { differencesFromApproved } from "./replan.ts";

/** Sees the whole plan: the guards that need that, then the limits. Nothing is deleted before it ends. */
export async function review(context: StageContext): Promise<Reviewed> {
  const { host, run, scope } = context;
  const [stored, results] = await Promise.all([host.store.entries(run.id), markResults(context)]);
  const differences = new Map((await differencesFromApproved(context, stored)).map((entry) => [entry.uid, entry]));
  const entries = stored.map((entry) => differences.get(entry.uid) ?? entry);
  const marked = results.filter((result) => result !== undefined);
  const wanted = marked.flatMap((result) => result.wanted);

  const planned = entries.filter(({ outcome }) => outcome === "planned");
  const guarded = await guardPlan({ planned, entries, wanted }, context);
  await record(context, [...differences.values(), ...guarded.kept]);

  const settledEarlier = entries.filter(({ outcome }) => outcome !== "planned" && outcome !== "kept").length;
  return {
    planned: guarded.planned.length + settledEarlier,
    limit: exceededLimit(context, guarded.planned.length, wanted.length),
    gaps: distinctGaps([...scope.gaps, ...marked.flatMap((result) => result.gaps), ...guarded.gaps]),
    notes: [...scope.notes, ...(await unseenWantedNotes(context, wanted)), ...irreversibleNotes(guarded.planned)],
    nextDue: marked.map((result) => result.nextDue).reduce(earliest, guarded.nextDue),
  };
}
