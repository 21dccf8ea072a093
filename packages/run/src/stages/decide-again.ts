import { type Entry, isBackedUp } from "@kubesweep/plan";
import pMap from "p-map";
import type { Decided } from "../model/run.ts";
import { type Deciding, readAndDecide } from "../planning/decision.ts";
import { decidedBy } from "./decided.ts";
import { saveCascaded, workToSaveCascaded } from "./save.ts";
import { markResults, record, type StageContext } from "./stage.ts";

const SAVES_AT_ONCE = 4;

/** Decides anew in mid-run, over what has become of the entries. A new dependent is saved before it is recorded. */
export async function decideAgain(
  context: StageContext,
  entries: Entry[],
  times: Deciding,
): Promise<{ entries: Entry[]; decided: Decided }> {
  const { host, run, policy } = context;
  const found = (await markResults(context)).flatMap((result) => result?.wanted ?? []);
  const decision = await readAndDecide(context, entries, { ...times, found });

  const changed = new Map(decision.changed.map((entry) => [entry.uid, entry]));
  const work = run.saved && isBackedUp(policy) ? workToSaveCascaded(decision.changed) : [];
  const saveOne = ({ uids, byList }: (typeof work)[number]): Promise<void> =>
    saveCascaded(
      context,
      uids.map((uid) => changed.get(uid) as Entry),
      byList,
    );
  // A root fails if its dependent can't be saved, and must not be written back as planned after that.
  await record(
    context,
    decision.changed.filter(({ outcome }) => outcome !== "cascaded"),
    decision.dropped,
  );
  await pMap(work, saveOne, { concurrency: SAVES_AT_ONCE });
  await record(
    context,
    decision.changed.filter(({ outcome }) => outcome === "cascaded"),
  );

  const counts = work.length > 0 ? await host.store.counts(run.id) : undefined;
  if (counts && counts.planned < decision.planned) return decideAgain(context, await host.store.entries(run.id), times);
  return { entries: decision.entries, decided: decidedBy(context, decision) };
}
