import {
  ApiError,
  type Cluster,
  getObject,
  groupOf,
  hasCode,
  type KubeObject,
  loadCatalog,
  type OwnerReference,
  resourceOf,
} from "@kubesweep/kube";
import { InputError } from "@kubesweep/policy";
import pMap from "p-map";
import type { Host } from "../host.ts";
import { RunStateError, UnknownRunError } from "../run/errors.ts";
import { hasEnded } from "../run/report.ts";
import type { Restoration, RestoredObject, RestoreOptions } from "./answers.ts";
import {
  type Inventory,
  type Item,
  inRestoreOrder,
  objectMatcher,
  parseObjectName,
  takeInventory,
} from "./inventory.ts";
import { recreate } from "./recreate.ts";

/** Creates again what a run deleted. It never overwrites, so it is safe to repeat. It needs only the backup. */
export async function restore(host: Host, id: string, options: RestoreOptions = {}): Promise<Restoration> {
  const run = await host.store.get(id);
  if (run && !hasEnded(run.state))
    throw new RunStateError(`Run ${id} is ${run.state}. Cancel it first, or let it end.`);
  const inventory = await takeInventory(host.backups, id);
  if (!inventory) {
    const why = run
      ? "It deleted nothing, made none, or its backup has made room for newer ones"
      : "Check the id, and --backup-dir or --remote; backups last 7 days";
    throw new UnknownRunError(`There is no backup of run ${id}. ${why}.`);
  }
  const cluster = await clusterFor(host, inventory, options.context);
  const items = await chosenItems(host, id, cluster, inventory, options.objects ?? []);

  const objects: RestoredObject[] = [];
  const relink = ownerRelinker(cluster, inventory);
  for (const group of inRestoreOrder(items)) {
    const waiting = new Map(group.map((item) => [item.uid, item]));
    let index = 0;
    for await (const chunk of host.backups.read(id)) {
      const restoreOne = async ({ object }: { object: KubeObject }): Promise<void> => {
        const item = waiting.get(object.metadata.uid);
        if (item?.chunk !== index) return;
        waiting.delete(item.uid);
        const { group, kind, namespace, name, uid } = item;
        const create = async () => recreate(cluster, item.resource, object, await relink(object));
        objects.push({
          group,
          kind,
          namespace,
          name,
          uid,
          ...(await attempt(cluster, item, options.dryRun ? undefined : create)),
        });
      };
      await pMap(chunk.objects, restoreOne, { concurrency: cluster.connection.concurrency });
      index++;
      if (waiting.size === 0) break;
    }
  }
  const counts = { planned: 0, restored: 0, exists: 0, failed: 0 };
  for (const { outcome } of objects) counts[outcome]++;
  return { id, cluster: cluster.name, server: cluster.server, counts, objects };
}

async function clusterFor(host: Host, { run }: Inventory, context: string | undefined): Promise<Cluster> {
  const cluster = await host.clusters.get(context ?? run.cluster?.name);
  if (context === undefined && cluster.server !== run.cluster?.server) {
    throw new InputError(
      `The run deleted from ${run.cluster?.server}, but the context ${cluster.name} is now ${cluster.server}. Name the cluster to restore into with --context.`,
    );
  }
  return cluster.as(run.as);
}

/** Objects that the run saved and then kept are not its to bring back. Any other may have been deleted by it. */
async function chosenItems(
  host: Host,
  id: string,
  cluster: Cluster,
  inventory: Inventory,
  names: string[],
): Promise<Item[]> {
  const kept = new Set(
    (await host.store.entries(id)).filter(({ outcome }) => outcome === "kept").map(({ uid }) => uid),
  );
  const items = [...inventory.items.values()].filter(({ uid }) => !kept.has(uid));
  if (names.length === 0) return items;
  const catalog = await loadCatalog(cluster);
  const chosen = names.flatMap((name) => {
    const matches = items.filter(objectMatcher(catalog, parseObjectName(name)));
    if (matches.length === 0)
      throw new InputError(`Run ${id} did not delete ${name}. \`kubesweep runs ${id}\` lists what it did.`);
    return matches;
  });
  return [...new Set(chosen)];
}

async function attempt(
  cluster: Cluster,
  item: Item,
  create?: () => Promise<unknown>,
): Promise<Pick<RestoredObject, "outcome" | "message">> {
  const exists = { outcome: "exists", message: "left as it is" } as const;
  try {
    if (create) await create();
    else if (await getObject(cluster, item.resource, item, { metadataOnly: true })) return exists;
    return { outcome: create ? "restored" : "planned", message: "" };
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (hasCode(error, 409) && error.status?.reason === "AlreadyExists") {
      return error.message.includes("being deleted")
        ? { outcome: "failed", message: "still being deleted; restore it once it is gone" }
        : exists;
    }
    // A dry run can't read a kind whose CRD it would restore first.
    if (!create && hasCode(error, 404)) return { outcome: "planned", message: "" };
    return { outcome: "failed", message: error.message };
  }
}

/** Kubernetes deletes an object whose owners are all dead, so a reference must point at what lives now, or go. */
function ownerRelinker(cluster: Cluster, { items }: Inventory): (object: KubeObject) => Promise<OwnerReference[]> {
  const presentUids = new Map<string, Promise<string | undefined>>();

  async function presentUid(
    { apiVersion, kind, name, uid }: OwnerReference,
    namespace?: string,
  ): Promise<string | undefined> {
    const saved = items.get(uid);
    const resource = saved?.resource ?? resourceOf(await loadCatalog(cluster), { group: groupOf(apiVersion), kind });
    if (!resource) return undefined;
    const live = await getObject(cluster, resource, { namespace, name }, { metadataOnly: true });
    if (!live || live.metadata.deletionTimestamp) return undefined;
    return saved || live.metadata.uid === uid ? live.metadata.uid : undefined;
  }

  return async ({ metadata: { namespace, ownerReferences = [] } }) => {
    const relinked: OwnerReference[] = [];
    for (const owner of ownerReferences) {
      if (!presentUids.has(owner.uid)) presentUids.set(owner.uid, presentUid(owner, namespace));
      const uid = await presentUids.get(owner.uid);
      if (uid) relinked.push({ ...owner, uid });
    }
    return relinked;
  };
}
