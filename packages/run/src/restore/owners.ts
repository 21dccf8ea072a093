import {
  type Cluster,
  findResource,
  getObject,
  groupOf,
  type KubeObject,
  type OwnerReference,
  sameKind,
} from "@kubesweep/kube";

export type Relink = (object: KubeObject, savedOwners: string[] | undefined) => Promise<OwnerReference[]>;

/** Kubernetes deletes an object whose owners are all dead, so a reference must point at what lives now, or go. */
export function ownerRelinker(cluster: Cluster): Relink {
  const presentUids = new Map<string, Promise<string | undefined>>();

  async function presentUid(
    { apiVersion, kind, name, uid }: OwnerReference,
    namespace: string | undefined,
    isSaved: boolean,
  ): Promise<string | undefined> {
    const resource = await findResource(cluster, (served) => sameKind(served, { group: groupOf(apiVersion), kind }));
    if (!resource) return undefined;
    const live = await getObject(cluster, resource, { namespace, name }, { metadataOnly: true });
    if (!live || live.metadata.deletionTimestamp) return undefined;
    return isSaved || live.metadata.uid === uid ? live.metadata.uid : undefined;
  }

  return async ({ metadata: { namespace, ownerReferences = [] } }, savedOwners = []) => {
    const relinked: OwnerReference[] = [];
    for (const owner of ownerReferences) {
      if (!presentUids.has(owner.uid))
        presentUids.set(owner.uid, presentUid(owner, namespace, savedOwners.includes(owner.uid)));
      const uid = await presentUids.get(owner.uid);
      if (uid) relinked.push({ ...owner, uid });
    }
    return relinked;
  };
}
