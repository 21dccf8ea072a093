import { type Entry, withFate } from "@kubesweep/plan";
import { markList } from "../planning/mark-list.ts";
import { listAt, type StageContext } from "./stage.ts";
import { toWarnOf } from "./warn.ts";

/** Lists one kind and records its candidates. */
export async function mark(context: StageContext, index: number): Promise<void> {
  const { host, run, task } = context;
  const marked = await markList(context, listAt(context, index), {
    async found(entries) {
      for (const entry of entries) {
        entry.list = index;
        if (run.round > 0) entry.round = run.round;
      }
      await host.store.putEntries(task, run.hasConsent ? await withinConsent(context, entries) : entries);
    },
    expiring: (object, dueAt) => toWarnOf(context, index, object, dueAt),
  });
  if (marked.listed > 0 || marked.gaps.length > 0)
    await host.store.putData(task, `marked/${run.round}/${index}`, marked);
}

/** When a plan is made again, only what is in both plans goes. A delete that failed before a pause is tried again. */
async function withinConsent({ host, run }: StageContext, entries: Entry[]): Promise<Entry[]> {
  const stored = await host.store.entries(
    run.id,
    entries.map(({ uid }) => uid),
  );
  const outcomes = new Map(stored.map(({ uid, outcome }) => [uid, outcome]));
  return entries.flatMap((entry) => {
    const before = outcomes.get(entry.uid);
    if (before === "cascaded") return [];
    if (entry.outcome !== "planned" || before === "planned" || before === "failed") return entry;
    return withFate(entry, { outcome: "kept", reason: "not-approved", message: "not in the approved plan" });
  });
}
