import {
  type Cluster,
  getObject,
  groupOf,
  type KubeObject,
  loadCatalog,
  type OwnerReference,
  resourceOf,
} from "@kubesweep/kube";
import type { Inventory } from "./inventory.ts";

/** Kubernetes deletes an object whose owners are all dead, so a reference must point at what lives now, or go. */
export function ownerRelinker(
  cluster: Cluster,
  { items }: Inventory,
): (object: KubeObject) => Promise<OwnerReference[]> {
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
