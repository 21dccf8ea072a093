import { inOrder, refText } from "@kubesweep/graph";
import { ApiError, type Catalog, type Cluster, KubeconfigError, type KubeObject, loadCatalog } from "@kubesweep/kube";
import type { Entry } from "@kubesweep/plan";
import { InputError } from "@kubesweep/policy";
import pMap from "p-map";
import type { Host } from "../host.ts";
import type { Restoration, RestoredObject, RestoreOptions } from "../model/answers.ts";
import { RunStateError, UnknownRunError } from "../model/errors.ts";
import { hasEnded } from "../model/report.ts";
import {
  type Inventory,
  type Item,
  inRestoreOrder,
  objectMatcher,
  parseObjectName,
  takeInventory,
} from "./inventory.ts";
import { ownerRelinker } from "./owners.ts";
import { foresee, type Result, recreate } from "./recreate.ts";

/** Creates again what a run deleted. It never overwrites, so it is safe to repeat. It needs only the backup. */
export async function restore(host: Host, id: string, options: RestoreOptions = {}): Promise<Restoration> {
  const inventory = await requireInventory(host, id);
  const cluster = await clusterFor(host, inventory, options.context);
  // This also sets the server's clock, which the mark on a restored object counts from.
  const catalog = await loadCatalog(cluster);
  const items = chosenItems(id, inventory, await host.store.entries(id), catalog, options.objects ?? []);

  const results = new Map<string, RestoredObject>();
  const relink = ownerRelinker(cluster, inventory);

  async function attempt(item: Item, object: KubeObject): Promise<Result> {
    // Without its owner it would lose the reference, which no later restore would put back.
    const owner = item.owners.map((uid) => results.get(uid)).find((result) => result?.outcome === "failed");
    if (owner) return { outcome: "failed", message: `its owner ${refText(owner)} must be restored first` };
    const saved = { cluster, resource: item.resource, object };
    try {
      return await (options.dryRun ? foresee(saved) : recreate(saved, await relink(object)));
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      return { outcome: "failed", message: `its owner can't be read: ${error.message}` };
    }
  }

  for (const group of inRestoreOrder(items)) {
    const waiting = new Map(group.map((item) => [item.uid, item]));
    for await (const { index, chunk } of host.backups.read(id)) {
      const restoreOne = async ({ object }: { object: KubeObject }): Promise<void> => {
        const item = waiting.get(object.metadata.uid);
        if (item?.chunk !== index) return;
        waiting.delete(item.uid);
        const { group, kind, namespace, name, uid } = item;
        results.set(uid, { group, kind, namespace, name, uid, ...(await attempt(item, object)) });
      };
      await pMap(chunk?.objects ?? [], restoreOne, { concurrency: cluster.connection.concurrency });
      if (waiting.size === 0) break;
    }
    if (waiting.size > 0) throw new UnknownRunError(`The backup of run ${id} was dropped in mid-restore.`);
  }

  const objects = [...results.values()].sort(inOrder);
  const counts = { planned: 0, restored: 0, exists: 0, failed: 0 };
  for (const { outcome } of objects) counts[outcome]++;
  return { id, cluster: cluster.name, server: cluster.server, counts, objects, damaged: inventory.damaged };
}

async function requireInventory({ store, backups }: Host, id: string): Promise<Inventory> {
  const run = await store.get(id);
  if (run && !hasEnded(run.state))
    throw new RunStateError(`Run ${id} is ${run.state}. Cancel it first, or let it end.`);
  const inventory = await takeInventory(backups, id);
  if (inventory) return inventory;
  const why = run
    ? "It deleted nothing, made none, kept it in another --backup-dir, or its backup has made room for newer ones"
    : "Check the id, and --backup-dir or --remote; backups last 7 days";
  throw new UnknownRunError(`There is no backup of run ${id}. ${why}.`);
}

/** The server that the run deleted from, under the context of that time or the current one, unless told otherwise. */
async function clusterFor({ clusters }: Host, { run }: Inventory, context: string | undefined): Promise<Cluster> {
  if (context !== undefined) return (await clusters.get(context)).as(run.as);
  const cluster = await clusters.get(run.cluster?.name).catch((error) => {
    if (!(error instanceof KubeconfigError)) throw error;
    return clusters.get();
  });
  if (cluster.server !== run.cluster?.server) {
    throw new InputError(
      `The run deleted from ${run.cluster?.server}, but the context ${cluster.name} is ${cluster.server}. Name the cluster to restore into with --context.`,
    );
  }
  return cluster.as(run.as);
}

/** Objects that the run saved and then kept, or dropped from its plan, are not its to bring back. */
function chosenItems(id: string, inventory: Inventory, entries: Entry[], catalog: Catalog, names: string[]): Item[] {
  const mayHaveGone = new Set(entries.filter(({ outcome }) => outcome !== "kept").map(({ uid }) => uid));
  const saved = [...inventory.items.values()];
  if (names.length === 0)
    return saved.filter(({ uid, isOnlyByName }) => !isOnlyByName && (entries.length === 0 || mayHaveGone.has(uid)));
  const chosen = names.flatMap((name) => {
    const matches = saved.filter(objectMatcher(catalog, parseObjectName(name)));
    if (matches.length > 0) return matches;
    throw new InputError(
      `The backup of run ${id} has no ${name}. \`kubesweep restore ${id} --dry-run\` lists what it has.`,
    );
  });
  return [...new Set(chosen)];
}
