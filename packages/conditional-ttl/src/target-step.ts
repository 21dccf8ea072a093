import { grantAdvice, refOf, refText } from "@kubesweep/graph";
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
import type { Entry } from "@kubesweep/plan";
import { parseKindName } from "@kubesweep/policy";
import { catalogWith, hasEnded } from "@kubesweep/run";
import { type LookAgain, type ReconcileHost, tenantCluster } from "./host.ts";
import { lastRunOf, POLL_MS, type Request, requestFor, runAgain } from "./runs.ts";
import type { ConditionalTtl } from "./schema.ts";
import { doomedObjects } from "./targets.ts";

const MOST_EVENTS = 25;

export function targetsRequest(cttl: ConditionalTtl, objects: KubeObject[], tenantAccount?: string): Request {
  const { namespace = "", name } = cttl.metadata;
  const request = requestFor(cttl, objects.map(refOf), {
    message: `a target of ConditionalTTL/${name}`,
    tenantAccount,
  });
  // A status can be edited, so nothing in it may reach beyond the namespace.
  return { ...request, policy: { ...request.policy, namespaces: [namespace], confinedTo: namespace } };
}

/** Deletes the recorded targets. Undefined when they are gone, or kept by a marker. */
export async function deleteTargets(host: ReconcileHost, cttl: ConditionalTtl): Promise<LookAgain> {
  const { cluster, store, tenantAccount } = host;
  const objects = await stillServed(host, doomedObjects(cttl.status?.targets));
  if (objects.length === 0) return undefined;
  const request = targetsRequest(cttl, objects, tenantAccount);
  const last = await lastRunOf(host, request);

  if (last) {
    if (!hasEnded(last.state)) return POLL_MS;
    const entries = await store.entries(last.id);
    const failure = last.stop?.message ?? last.gaps[0]?.message ?? (await outOfReach(host, cttl, objects, entries));
    const events = entries
      .flatMap((entry) => (entry.outcome === "cascaded" && !entry.otherwise ? [] : (eventFor(entry, last.id) ?? [])))
      .slice(0, MOST_EVENTS);
    if (failure) events.push({ type: "Warning", reason: "DeleteTargetFailed", message: failure, key: failure });
    await Promise.all(events.map((event) => postEvent(cluster, cttl, event)));
    if (!failure && !entries.some(({ outcome }) => outcome === "failed")) return undefined;
  }
  return runAgain(host, cttl, request, last);
}

/** A run passes over names that its identity may not delete, so a target with no line in it need not be gone. */
async function outOfReach(
  host: ReconcileHost,
  cttl: ConditionalTtl,
  objects: KubeObject[],
  entries: Entry[],
): Promise<string | undefined> {
  const { cluster } = host;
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
  const tenant = tenantCluster(host, cttl);
  forgetGrants(tenant);
  return `may not list and delete ${refText({ kind: missed.kind, name: missed.metadata.name })}${grantAdvice(tenant)}`;
}

/** The objects of a kind that was uninstalled went with it. */
async function stillServed({ cluster }: ReconcileHost, objects: KubeObject[]): Promise<KubeObject[]> {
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
    case "cascaded":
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
