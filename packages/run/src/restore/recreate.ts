import { setTimeout as sleep } from "node:timers/promises";
import {
  type Body,
  gibText,
  isClaim,
  profileOf,
  type Reader,
  readByName,
  refusalText,
  unbind,
  wholeNodeOf,
  yieldAddresses,
} from "@kubesweep/graph";
import {
  ApiError,
  createObject,
  getObject,
  hasCode,
  type KubeObject,
  type OwnerReference,
  patchObject,
  type Resource,
} from "@kubesweep/kube";
import { draftOf, isRestored, managersOf } from "./draft.ts";
import type { RestoreEntry } from "./entry.ts";
import { isDenial, restoreRefusal } from "./refusal.ts";

export type Result = Pick<RestoreEntry, "outcome" | "message">;

/** One saved object on its way back. */
export interface Saved extends Reader {
  resource: Resource;
  object: KubeObject;
  entry: RestoreEntry;
  isDryRun: boolean;
  /** Until when the restore waits for Kubernetes to finish what the run deleted. */
  waitsUntil: number;
}

const CRD_WAIT_MS = 10_000;
/** For one cascaded object. A Namespace or a CRD gets all the time that the restore has. */
const CASCADE_WAIT_MS = 30_000;
const POLL_MS = 250;
const EXISTS: Result = { outcome: "exists", message: "left as it is" };
const TERMINATING: Result = { outcome: "failed", message: "still being deleted; restore it once it is gone" };

/**
 * Creates a saved object again, so that the next deploy still works on it, or in a dry run asks the server whether it
 * could. It leaves alone whatever has the name.
 */
export async function recreate(saved: Saved, owners: OwnerReference[]): Promise<Result> {
  const { cluster, resource, object, entry, isDryRun, signal } = saved;
  const profile = profileOf(resource);
  const draft = draftOf(object, owners, cluster.now());
  const notes = await caveats(saved, draft);
  const success = async (live: KubeObject): Promise<Result> => {
    const more = isDryRun || entry.awaitsOwners ? [] : await finish(saved, live);
    return { outcome: isDryRun ? "planned" : "restored", message: [...notes, ...more].join("; ") };
  };
  const waitsUntil = profile.contains
    ? saved.waitsUntil
    : entry.wasCascaded
      ? Math.min(saved.waitsUntil, Date.now() + CASCADE_WAIT_MS)
      : 0;

  for (;;) {
    const created = await create(saved, draft, notes);
    if (!(created instanceof ApiError)) return success(created);
    // Quotas and admission answer before the server notices that the name is taken.
    const live = await liveTwin(saved);
    const isGoing = live
      ? live.metadata.deletionTimestamp || (entry.wasCascaded && live.metadata.uid === entry.uid)
      : created.message.startsWith("object is being deleted");
    if (isGoing && isDryRun && waitsUntil > 0)
      return { outcome: "planned", message: [...notes, "once its delete has finished"].join("; ") };
    if (isGoing && (isDryRun || Date.now() >= waitsUntil)) return TERMINATING;
    if (isGoing) await sleep(POLL_MS, undefined, { signal });
    else if (live && isUnfinished(live, saved))
      return isDryRun
        ? { outcome: "planned", message: "it is back already, without its owner or field managers" }
        : success(live);
    else if (live && profile.isAutomatic?.(live))
      return success(isDryRun ? live : await patchObject(cluster, resource, live.metadata, draft));
    else if (live || created.status?.reason === "AlreadyExists") return EXISTS;
    // A dry run has not created what this one is missing.
    else if (isDryRun && entry.followsOthers && hasCode(created, 403, 404) && !isDenial(created))
      return success(object);
    else return { outcome: "failed", message: restoreRefusal(cluster, resource, created) };
  }
}

/** The object, or the server's refusal. */
async function create(
  { cluster, resource, entry, isDryRun, signal }: Saved,
  draft: Body,
  notes: string[],
): Promise<KubeObject | ApiError> {
  const deadline = performance.now() + CRD_WAIT_MS;
  for (;;) {
    try {
      return await createObject(cluster, resource, draft, { dryRun: isDryRun, signal });
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const yielded = yieldAddresses(draft, error);
      // A kind whose CRD was restored a moment ago has no route yet.
      const lacksRoute = error.code === 404 && !error.status?.details?.name && entry.followsOthers && !isDryRun;
      if (yielded) notes.push(`its ${yielded} was taken, so it has a new one`);
      else if (lacksRoute && performance.now() < deadline) await sleep(POLL_MS, undefined, { signal });
      else return error;
    }
  }
}

/**
 * Gives an object its saved field managers, and its owners if they came after it. Create makes us the manager of every
 * field, and the next server-side apply would conflict with us. Returns what to say if that failed.
 */
export async function finish(
  { cluster, resource, object }: Saved,
  { metadata }: KubeObject,
  ownerReferences?: OwnerReference[],
): Promise<string[]> {
  let isLinked = !ownerReferences;
  const patch = (fields: object): Promise<unknown> =>
    patchObject(cluster, resource, metadata, { metadata: { uid: metadata.uid, ...fields } });
  try {
    // In one patch, we would stay the manager of the references.
    if (ownerReferences) await patch({ ownerReferences });
    isLinked = true;
    const managedFields = managersOf(object, ownerReferences ?? metadata.ownerReferences);
    if (managedFields.length > 0) await patch({ managedFields });
    return [];
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    const harm = isLinked ? "the next server-side apply may conflict" : "it has no owner";
    return [`${harm} until you restore it again: ${refusalText(resource, error)}`];
  }
}

/** A restore created it and got no further. */
function isUnfinished(live: KubeObject, { object, entry }: Saved): boolean {
  const hasOthers = ({ metadata }: KubeObject): boolean =>
    metadata.managedFields?.some(({ manager, subresource }) => !subresource && manager !== "kubesweep") === true;
  const lacksManagers = Boolean(live.metadata.managedFields?.length) && !hasOthers(live) && hasOthers(object);
  const lacksOwners = entry.awaitsOwners === true && !live.metadata.ownerReferences?.length;
  return live.metadata.uid !== entry.uid && isRestored(live) && (lacksManagers || lacksOwners);
}

/** Undefined if there is none, or no telling. */
export function liveTwin({ cluster, resource, object }: Saved): Promise<KubeObject | undefined> {
  return getObject(cluster, resource, object.metadata, { metadataOnly: !profileOf(resource).isAutomatic }).catch(
    (error) => {
      if (!(error instanceof ApiError)) throw error;
      return undefined;
    },
  );
}

/** How it will differ from what was saved. A claim whose volume is gone is unbound here. */
async function caveats(saved: Saved, draft: Body): Promise<string[]> {
  const { resource, object, entry } = saved;
  if (profileOf(resource).runsAgain || (object.status && wholeNodeOf(object).isFinished)) return ["it runs again"];
  const name = isClaim(resource) && entry.volume !== "restored" ? draft.spec?.volumeName : undefined;
  if (!name) return [];
  const question = { group: "", kind: "PersistentVolume", name, readsBody: true };
  const { object: volume, gap } = await readByName(saved, question);
  const isDoomed =
    entry.volume === "gone" && (volume as Body | undefined)?.spec?.persistentVolumeReclaimPolicy !== "Retain";
  if (!isDoomed && (gap || (volume && !volume.metadata.deletionTimestamp))) return [];
  unbind(draft);
  return [
    `its volume is gone, with its data (${gibText(wholeNodeOf(object).storageBytes ?? 0)}), so it comes back unbound`,
  ];
}
