import { DAY_MS } from "@kubesweep/backup";
import { type Body, KEEP_UNTIL, profileOf, refOf } from "@kubesweep/graph";
import type { KubeObject, OwnerReference } from "@kubesweep/kube";
import { timestamp } from "@kubesweep/policy";

const GRACE_MS = DAY_MS;
/** The API server's limit on all the keys and values of an object's annotations. */
const ANNOTATION_BYTES = 256 * 1024;

/** A saved object as the API server will accept it, marked so that no policy takes it straight back. */
export function draftOf(saved: KubeObject, owners: OwnerReference[], now: number): Body {
  const { name, generateName, namespace, finalizers, labels, annotations } = saved.metadata;
  const until = timestamp(now + GRACE_MS);
  const marked = { ...annotations, [KEEP_UNTIL]: until };
  const fits = Buffer.byteLength(Object.entries(marked).flat().join("")) <= ANNOTATION_BYTES;
  const marks = fits
    ? { labels, annotations: marked }
    : { labels: { ...labels, [KEEP_UNTIL]: until.replaceAll(":", "") }, annotations };
  const metadata = {
    name,
    generateName,
    namespace,
    finalizers,
    ...marks,
    ownerReferences: owners.length > 0 ? owners : undefined,
  };
  const draft = { ...saved, metadata } as unknown as Body;
  const profile = profileOf(refOf(saved));
  // Whatever has a spec may be changed on the way, and the saved object serves other batches too.
  const own = profile.repair || draft.spec ? structuredClone(draft) : draft;
  profile.repair?.(own);
  return own;
}

/** The saved field managers. They name an owner by its UID, which is new if it was restored too. */
export function managersOf(
  { metadata: { managedFields = [], ownerReferences = [] } }: KubeObject,
  owners: OwnerReference[] = [],
): unknown[] {
  if (ownerReferences.length === 0) return managedFields;
  let text = JSON.stringify(managedFields);
  for (const { kind, name, uid } of ownerReferences) {
    text = text.replaceAll(`\\"${uid}\\"`, (saved) =>
      saved.replace(uid, owners.find((owner) => owner.kind === kind && owner.name === name)?.uid ?? uid),
    );
  }
  return JSON.parse(text);
}

/** A restore created it. */
export function isRestored({ metadata: { labels, annotations } }: KubeObject): boolean {
  return (annotations?.[KEEP_UNTIL] ?? labels?.[KEEP_UNTIL]) !== undefined;
}
