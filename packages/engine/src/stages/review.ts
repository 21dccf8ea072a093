import { earliest, guardPlan } from "../guards/index.ts";
import { record, type StageContext } from "../host.ts";
import type { Reviewed } from "../run/moves.ts";
import type { Entry } from "../run/run.ts";
import { distinctGaps } from "../scope/gaps.ts";
import { exceededLimit } from "./limits.ts";
import { markResults } from "./mark.ts";
import { irreversibleNotes, unseenWantedNotes } from "./notes.ts";

/** Sees the whole plan: the guards that need that, then the limits. Nothing is deleted before it ends. */
export async function review(context: StageContext): Promise<Reviewed> {
  const { host, run, scope } = context;
  const [entries, results, approved] = await Promise.all([
    host.store.entries(run.id),
    markResults(context),
    approvedUids(context),
  ]);
  const marked = results.filter((result) => result !== undefined);
  const wanted = marked.flatMap((result) => result.wanted);
  const candidates = entries.filter(({ outcome }) => outcome === "planned");
  const isApproved = ({ uid }: Entry): boolean => approved?.has(uid) ?? true;
  const latecomers = candidates
    .filter((entry) => !isApproved(entry))
    .map(
      (entry): Entry => ({ ...entry, outcome: "kept", reason: "not-approved", message: "not in the approved plan" }),
    );

  const guarded = await guardPlan({ planned: candidates.filter(isApproved), entries, wanted }, context);
  await record(context, [...latecomers, ...guarded.kept]);

  const sweptEarlier = entries.filter(({ outcome }) => outcome !== "planned" && outcome !== "kept").length;
  return {
    planned: guarded.planned.length + sweptEarlier,
    limit: exceededLimit(context, guarded.planned.length, wanted.length),
    gaps: distinctGaps([...scope.gaps, ...marked.flatMap((result) => result.gaps), ...guarded.gaps]),
    notes: [...scope.notes, ...(await unseenWantedNotes(context, wanted)), ...irreversibleNotes(guarded.planned)],
    nextDue: marked.map((result) => result.nextDue).reduce(earliest, guarded.nextDue),
  };
}

/** Before a stale plan is marked again: remembers what was approved, and unplans it until mark finds it once more. */
export async function setPlanAside(context: StageContext): Promise<void> {
  const { host, run, task } = context;
  const planned = (await host.store.entries(run.id)).filter(({ outcome }) => outcome === "planned");
  const [known] = await host.store.data(run.id, [`approved/${run.round}`]);
  if (!known)
    await host.store.putData(
      task,
      `approved/${run.round}`,
      planned.map(({ uid }) => uid),
    );
  const message = "no longer garbage, or already gone, when the plan was made again";
  await host.store.putEntries(
    task,
    planned.map((entry) => ({ ...entry, outcome: "kept", reason: "changed", message })),
  );
}

async function approvedUids({ host, run }: StageContext): Promise<Set<string> | undefined> {
  if (run.round === 0) return undefined;
  const [uids] = await host.store.data<string[]>(run.id, [`approved/${run.round}`]);
  return new Set(uids);
}
