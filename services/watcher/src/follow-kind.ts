import { type Cluster, type KubeObject, observe, type Resource } from "@kubesweep/kube";
import type { Subject } from "@kubesweep/queue";

export interface Change {
  subject: Subject;
  uid: string;
  /** Undefined when it is gone. */
  object?: KubeObject;
}

/** Follows a kind of ours, and tells of each object that appears, has its spec changed or goes. Not of status writes. */
export function followKind(
  cluster: Cluster,
  resource: Resource,
  options: { metadataOnly: boolean; signal: AbortSignal; failed(error: unknown): void },
  onChanges: (changes: Change[]) => Promise<void>,
): Promise<void> {
  const known = new Map<string, { subject: Subject; generation?: number }>();

  async function forget(uids: string[]): Promise<void> {
    const changes = uids.flatMap((uid) => {
      const subject = known.get(uid)?.subject;
      return subject ? { subject, uid } : [];
    });
    if (changes.length > 0) await onChanges(changes);
    for (const uid of uids) known.delete(uid);
  }

  return observe(cluster, resource, options, {
    async present(objects) {
      // Deletion raises the generation too.
      const changes = objects
        .filter(({ metadata }) => known.get(metadata.uid)?.generation !== metadata.generation)
        .map((object) => {
          const { namespace, name, uid } = object.metadata;
          return { subject: { kind: resource.kind, namespace, name }, uid, object };
        });
      if (changes.length > 0) await onChanges(changes);
      for (const { subject, uid, object } of changes)
        known.set(uid, { subject, generation: object.metadata.generation });
    },
    deleted: ({ metadata }) => forget([metadata.uid]),
    listed: (uids) => forget([...known.keys()].filter((uid) => !uids.has(uid))),
    failed: options.failed,
  });
}
