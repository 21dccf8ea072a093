import { createHash } from "node:crypto";
import {
  catalogWith,
  type Entry,
  grantAdvice,
  hasEnded,
  onBehalfOf,
  type RunRequest,
  refOf,
  refText,
} from "@kubesweep/engine";
import {
  type EventDetails,
  forgetGrants,
  getObject,
  hasCode,
  type KubeObject,
  loadCatalog,
  postEvent,
  resourceOf,
} from "@kubesweep/kube";
import { parseKindName } from "@kubesweep/policy";
import type { ConditionalTtl } from "./schema.ts";
import { type LookAgain, retryPeriod, type Surroundings, stepBackoff, tenantCluster } from "./surroundings.ts";
import { doomedObjects } from "./targets.ts";

/** The run wakes us when it ends. This is for when that is lost. */
const POLL_MS = 5000;
const MOST_EVENTS = 25;

/** An ordinary run over exactly these objects. */
export function requestFor(
  cttl: ConditionalTtl,
  objects: KubeObject[],
  tenantAccount?: string,
): Omit<RunRequest, "id"> {
  const common = onBehalfOf(cttl, tenantAccount);
  const { namespace = "", name } = cttl.metadata;
  const kinds = [...new Set(objects.map(refOf).map(({ group, kind }) => `${kind}.${group}`))];
  return {
    ...common,
    policy: {
      name: common.requestedBy,
      rule: "select",
      action: "delete",
      kinds,
      namespaces: [namespace],
      confinedTo: namespace,
    },
    recorded: { uids: objects.map(({ metadata }) => metadata.uid), message: `a target of ConditionalTTL/${name}` },
  };
}

/** Deletes the recorded targets. Undefined when they are gone, or kept by a marker. */
export async function deleteTargets(surroundings: Surroundings, cttl: ConditionalTtl): Promise<LookAgain> {
  const { cluster, store, tenantAccount } = surroundings;
  const objects = await stillServed(surroundings, doomedObjects(cttl.status?.targets));
  if (objects.length === 0) return undefined;
  const request = requestFor(cttl, objects, tenantAccount);
  const { uid } = cttl.metadata;
  const last = (await store.list({ policy: request.policy.name, limit: 1 })).find(({ origin }) => origin?.uid === uid);

  if (last) {
    if (!hasEnded(last.state)) return POLL_MS;
    const entries = await store.entries(last.id);
    const failure =
      last.stop?.message ?? last.gaps[0]?.message ?? (await outOfReach(surroundings, cttl, objects, entries));
    const events = entries.flatMap((entry) => eventFor(entry, last.id) ?? []).slice(0, MOST_EVENTS);
    if (failure) events.push({ type: "Warning", reason: "DeleteTargetFailed", message: failure, key: failure });
    await Promise.all(events.map((event) => postEvent(cluster, cttl, event)));
    if (!failure && !entries.some(({ outcome }) => outcome === "failed")) return undefined;

    const pause = last.state === "cancelled" ? retryPeriod(cttl) : stepBackoff(surroundings, cttl);
    const wait = (last.finishedAt ?? 0) + pause - Date.now();
    if (wait > 0) return wait;
  }
  // From the run before it, so that doing this twice starts one run.
  const id = createHash("sha256").update(`${uid}/${last?.id}`).digest("hex").slice(0, 12);
  await surroundings.startRun({ ...request, id });
  return POLL_MS;
}

/** A run passes over names that its identity may not delete, so a target with no line in it need not be gone. */
async function outOfReach(
  surroundings: Surroundings,
  cttl: ConditionalTtl,
  objects: KubeObject[],
  entries: Entry[],
): Promise<string | undefined> {
  const { cluster } = surroundings;
  const { namespace } = cttl.metadata;
  const catalog = await loadCatalog(cluster);
  const seen = new Set(entries.map(({ uid }) => uid));
  const isAlive = async (object: KubeObject): Promise<boolean> => {
    const { name, uid } = object.metadata;
    const resource = resourceOf(catalog, refOf(object));
    if (seen.has(uid) || !resource) return false;
    const live = await getObject(cluster, resource, { namespace, name }, { metadataOnly: true }).catch((error) => {
      if (!hasCode(error, 403)) throw error;
    });
    return live?.metadata.uid === uid && !live.metadata.deletionTimestamp;
  };
  const missed = objects[(await Promise.all(objects.map(isAlive))).indexOf(true)];
  if (!missed) return undefined;
  const tenant = tenantCluster(surroundings, cttl);
  forgetGrants(tenant);
  return `may not list and delete ${refText({ kind: missed.kind, name: missed.metadata.name })}${grantAdvice(tenant)}`;
}

/** The objects of a kind that was uninstalled went with it. */
async function stillServed({ cluster }: Surroundings, objects: KubeObject[]): Promise<KubeObject[]> {
  const kinds = objects.map(refOf).map(({ group, kind }) => parseKindName(`${kind}.${group}`));
  const catalog = await catalogWith(cluster, kinds);
  return objects.filter(
    (object) => resourceOf(catalog, refOf(object)) || catalog.brokenGroups.includes(refOf(object).group),
  );
}

function eventFor(entry: Entry, runId: string): EventDetails | undefined {
  const object = refText({ kind: entry.kind, name: entry.name });
  const key = entry.uid;
  switch (entry.outcome) {
    case "deleted":
    case "gone":
      return { type: "Normal", reason: "TargetDeleted", message: `Deleted ${object} in run ${runId}.`, key };
    case "kept":
      return entry.reason === "terminating"
        ? undefined
        : { type: "Normal", reason: "TargetKept", message: `Kept ${object}: ${entry.message}.`, key };
    case "failed":
      return { type: "Warning", reason: "DeleteTargetFailed", message: `${object}: ${entry.message}`, key };
    default:
      return undefined;
  }
}
