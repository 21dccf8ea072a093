import type { SavedObject } from "@kubesweep/backup";
import { permitted, profileOf, refText } from "@kubesweep/graph";
import { ApiError, findResource, type KubeObject, qualifiedKind, type Resource, sameKind } from "@kubesweep/kube";
import { type Entry, rootsOf, withFate } from "@kubesweep/plan";
import type { Work } from "../model/run.ts";
import type { CandidateList } from "../model/scope.ts";
import { headOf, holderOf } from "../record/went.ts";
import { pagesOf, readAgain } from "../scope/reads.ts";
import { BATCH_SIZE, batches, plannedEntries, rejudge, settleEach } from "./batch.ts";
import { listAt, markResults, record, type StageContext } from "./stage.ts";

type SaveWork = Extract<Work, { stage: "save" }>;

/** One list costs about as much as reading a tenth of its objects one by one. */
const LIST_FROM_SHARE = 0.1;
const LIST_FROM_COUNT = 10;

export async function backUp({ host, run }: StageContext, resource: Resource, objects: SavedObject[]): Promise<void> {
  if (objects.length === 0) return;
  await host.backups.save(run.id, holderOf(run), { run: headOf(run), resource, objects });
}

/** The work that saves the planned entries among these. */
export async function workToSavePlanned(context: StageContext, entries: Entry[]): Promise<SaveWork[]> {
  const results = await markResults(context);
  const byList: Entry[][] = context.scope.lists.map(() => []);
  for (const entry of entries) if (entry.outcome === "planned") byList[entry.list as number]?.push(entry);
  return byList.flatMap((planned, list) =>
    inBatches(
      planned,
      planned.length >= Math.max(LIST_FROM_COUNT, LIST_FROM_SHARE * (results[list]?.listed ?? 0)),
      list,
    ),
  );
}

/** The work that saves the cascaded entries among these, apart from what Kubernetes derives. */
export function workToSaveCascaded(entries: Entry[]): SaveWork[] {
  const groups = new Map<string, Entry[]>();
  for (const entry of entries.filter(({ outcome, isDerived }) => outcome === "cascaded" && !isDerived)) {
    const key = `${qualifiedKind(entry)}/${entry.namespace}`;
    if (!groups.get(key)?.push(entry)) groups.set(key, [entry]);
  }
  // How many others their list holds is unknown, except in a Namespace or a CRD, which takes them all.
  return [...groups.values()].flatMap((group) =>
    inBatches(
      group,
      group.length >= BATCH_SIZE ||
        (group.length > 1 && group.some((entry) => entry.with && profileOf(entry.with).contains)),
    ),
  );
}

function inBatches(entries: Entry[], byList: boolean, list?: number): SaveWork[] {
  return batches(entries, byList ? entries.length : BATCH_SIZE).map((uids) => ({ stage: "save", list, uids, byList }));
}

export async function save(context: StageContext, work: SaveWork): Promise<void> {
  if (work.list === undefined)
    return saveCascaded(context, await context.host.store.entries(context.run.id, work.uids), work.byList);
  const list = listAt(context, work.list);
  // When this ends, each object that is still planned is saved at its planned version.
  await readEach(context, list, await plannedEntries(context, work.uids), work.byList, async (entries, read) => {
    const saved: SavedObject[] = [];
    const changed: Entry[] = [];
    const take = async (entry: Entry): Promise<Entry> => {
      const object = await read(entry);
      const current = await rejudge(context, entry, object);
      if (object && current.outcome === "planned") saved.push({ object, message: current.message });
      return current;
    };
    await settleEach(context, entries, take, (result, before) => result === before || changed.push(result));
    await backUp(context, list.resource, saved);
    await record(context, changed);
  });
}

/** Saves objects of one kind and namespace. If one can't be read, what would take it is not deleted. */
export async function saveCascaded(context: StageContext, entries: Entry[], byList: boolean): Promise<void> {
  const [first] = entries;
  const served = first && (await findResource(context.own, (resource) => sameKind(resource, first)));
  if (!served) return;
  const { group, version, kind, plural, namespaced } = served;
  const { namespace } = first;
  const cluster = (await permitted(context, "list", served, namespace)) ?? context.cluster;
  const canGet = (await permitted({ ...context, own: cluster, cluster }, "get", served, namespace)) !== undefined;
  const list: CandidateList = { resource: { group, version, kind, plural, namespaced }, namespace, canGet };

  await readEach({ ...context, cluster }, list, entries, byList, async (some, read) => {
    const saved: SavedObject[] = [];
    const unsaved = new Map<string, string>();
    const take = async (entry: Entry): Promise<Entry> => {
      const object = await read(entry);
      if (object?.metadata.uid !== entry.uid) entry.wasAbsent = true;
      else if (profileOf(entry).isAutomatic?.(object)) entry.isDerived = true;
      else saved.push({ object, message: entry.message, cascaded: true });
      return entry;
    };
    await settleEach(context, some, take, (result, entry) => {
      for (const root of result === entry ? [] : rootsOf(entry))
        unsaved.set(root, `would take ${refText(entry)}, which could not be saved: ${result.message}`);
    });
    await backUp(context, list.resource, saved);
    await record(
      context,
      some.filter(({ wasAbsent, isDerived }) => wasAbsent || isDerived),
    );
    const roots = unsaved.size > 0 ? await plannedEntries(context, [...unsaved.keys()]) : [];
    await record(
      context,
      roots.map((root) =>
        withFate(root, { outcome: "failed", reason: "unsaved", message: unsaved.get(root.uid) as string }),
      ),
    );
  });
}

/** Hands on entries a few at a time, each time with a way to read their objects whole. */
async function readEach(
  context: StageContext,
  list: CandidateList,
  entries: Entry[],
  byList: boolean,
  use: (entries: Entry[], read: (entry: Entry) => Promise<KubeObject | undefined>) => Promise<void>,
): Promise<void> {
  const unread = new Map(entries.map((entry) => [entry.uid, entry]));
  try {
    for await (const { objects: page } of byList ? pagesOf(context, list, { readsBody: true }) : []) {
      const objects = new Map(page.map((object) => [object.metadata.uid, object]));
      const some = page.flatMap(({ metadata }) => unread.get(metadata.uid) ?? []);
      await use(some, async ({ uid }) => objects.get(uid));
      for (const { uid } of some) unread.delete(uid);
    }
  } catch (error) {
    // The list is only a short cut.
    if (!(error instanceof ApiError)) throw error;
  }
  const missed = [...unread.values()];
  while (missed.length > 0) await use(missed.splice(0, BATCH_SIZE), (entry) => readAgain(context, list, entry));
}
