import { setTimeout as sleep } from "node:timers/promises";
import { type Body, KEEP_UNTIL, profileOf, refusalText, yieldAddresses } from "@kubesweep/graph";
import {
  ApiError,
  type Cluster,
  createObject,
  getObject,
  hasCode,
  type KubeObject,
  type OwnerReference,
  patchObject,
  type Resource,
} from "@kubesweep/kube";
import type { RestoredObject } from "../model/answers.ts";
import { draftOf } from "./draft.ts";

export type Result = Pick<RestoredObject, "outcome" | "message">;

export interface Saved {
  cluster: Cluster;
  resource: Resource;
  object: KubeObject;
}

const CRD_WAIT_MS = 10_000;
const EXISTS: Result = { outcome: "exists", message: "left as it is" };
const TERMINATING: Result = { outcome: "failed", message: "still being deleted; restore it once it is gone" };

/** What `recreate` would do. */
export async function foresee(saved: Saved): Promise<Result> {
  // A kind whose CRD would be restored first can't be read yet, and an identity may create what it may not read.
  const live = await liveTwin(saved);
  if (!live) return { outcome: "planned", message: caveats(saved).join("; ") };
  if (live.metadata.deletionTimestamp) return TERMINATING;
  return lacksItsManagers(live, saved) ? { outcome: "planned", message: "an earlier restore is unfinished" } : EXISTS;
}

/** Creates a saved object again, so that the next deploy still works on it. It leaves alone whatever has the name. */
export async function recreate(saved: Saved, owners: OwnerReference[]): Promise<Result> {
  const notes = caveats(saved);
  let live: KubeObject | undefined;
  try {
    live = await create(saved, draftOf(saved.object, owners, saved.cluster.now()), notes);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    // Quotas and admission answer before the server notices that the name is taken.
    live = await liveTwin(saved);
    const isTaken = live !== undefined || error.status?.reason === "AlreadyExists";
    if (!isTaken) return { outcome: "failed", message: refusalText(saved.resource, error) };
    if (live?.metadata.deletionTimestamp || error.message.startsWith("object is being deleted")) return TERMINATING;
    if (!live || !lacksItsManagers(live, saved)) return EXISTS;
  }
  return { outcome: "restored", message: [...notes, ...(await handBack(saved, live))].join("; ") };
}

async function create({ cluster, resource }: Saved, draft: Body, notes: string[]): Promise<KubeObject> {
  const deadline = performance.now() + CRD_WAIT_MS;
  for (;;) {
    try {
      return await createObject(cluster, resource, draft);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const yielded = yieldAddresses(draft, error);
      // A kind whose CRD was restored a moment ago has no route yet.
      const lacksRoute = hasCode(error, 404) && !error.status?.details?.name;
      if (yielded) notes.push(`its ${yielded} was taken, so it has a new one`);
      else if (lacksRoute && performance.now() < deadline) await sleep(250);
      else throw error;
    }
  }
}

/** Create makes us the manager of every field, and the next server-side apply would conflict with us. */
async function handBack({ cluster, resource, object }: Saved, { metadata }: KubeObject): Promise<string[]> {
  const { managedFields } = object.metadata;
  try {
    if (managedFields?.length)
      await patchObject(cluster, resource, metadata, { metadata: { uid: metadata.uid, managedFields } });
    return [];
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return [`the next server-side apply may conflict until you restore it again: ${refusalText(resource, error)}`];
  }
}

/** A restore created it and got no further, and nobody has written to it since. */
function lacksItsManagers(live: KubeObject, { object }: Saved): boolean {
  const hasOthers = ({ metadata }: KubeObject): boolean =>
    metadata.managedFields?.some(({ manager, subresource }) => !subresource && manager !== "kubesweep") === true;
  const isOurs = live.metadata.managedFields?.length && live.metadata.annotations?.[KEEP_UNTIL];
  return Boolean(isOurs) && !hasOthers(live) && hasOthers(object);
}

/** Undefined if there is none, or no telling. */
function liveTwin({ cluster, resource, object }: Saved): Promise<KubeObject | undefined> {
  return getObject(cluster, resource, object.metadata, { metadataOnly: true }).catch((error) => {
    if (!(error instanceof ApiError)) throw error;
    return undefined;
  });
}

function caveats({ resource }: Saved): string[] {
  return profileOf(resource).runsAgain ? ["it runs again"] : [];
}
