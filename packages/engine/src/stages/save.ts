import { ApiError, type KubeObject } from "@kubesweep/kube";
import type { SavedObject } from "../backups/backups.ts";
import { targetOf } from "../context.ts";
import { record, type StageContext } from "../host.ts";
import type { Entry, Work } from "../run/run.ts";
import { listTarget, readAgain } from "../scope/reads.ts";
import { BATCH_SIZE, plannedEntries, rejudge, settleEach } from "./batch.ts";

/** Backs up planned objects of one target. When it ends, each that is still planned is saved at its planned version. */
export async function save(context: StageContext, work: Extract<Work, { stage: "save" }>): Promise<void> {
  const target = targetOf(context, work.target);
  const unsaved = new Map((await plannedEntries(context, work.uids)).map((entry) => [entry.uid, entry]));

  async function saveAll(entries: Entry[], read: (entry: Entry) => Promise<KubeObject | undefined>): Promise<void> {
    const saved: SavedObject[] = [];
    const changed: Entry[] = [];
    const take = async (entry: Entry): Promise<Entry> => {
      const object = await read(entry);
      const current = await rejudge(context, entry, object);
      if (object && current.outcome === "planned") saved.push({ object, message: current.message });
      return current;
    };
    await settleEach(context, entries, take, (result, before) => {
      unsaved.delete(before.uid);
      if (result !== before) changed.push(result);
    });
    await context.host.backups.save(context.run, target.resource, saved);
    await record(context, changed);
  }

  try {
    for await (const page of work.byList ? listTarget(context, target, { readsBody: true }) : []) {
      const objects = new Map(page.map((object) => [object.metadata.uid, object]));
      const entries = page.flatMap(({ metadata }) => unsaved.get(metadata.uid) ?? []);
      await saveAll(entries, async ({ uid }) => objects.get(uid));
    }
  } catch (error) {
    // The list is only a short cut.
    if (!(error instanceof ApiError)) throw error;
  }
  const missed = [...unsaved.values()];
  while (missed.length > 0) await saveAll(missed.splice(0, BATCH_SIZE), (entry) => readAgain(context, target, entry));
}
