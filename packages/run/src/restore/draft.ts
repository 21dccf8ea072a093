import { type Body, drop, KEEP_UNTIL, profileOf, refOf } from "@kubesweep/graph";
import type { KubeObject, OwnerReference } from "@kubesweep/kube";
import { timestamp } from "@kubesweep/policy";

const GRACE_MS = 24 * 3_600_000;

/** A saved object as the API server will accept it, marked so that no policy takes it straight back. */
export function draftOf(saved: KubeObject, owners: OwnerReference[], now: number): Body {
  const draft = structuredClone(saved);
  drop(draft.metadata, /^(uid|resourceVersion|generation|selfLink|managedFields|creationTimestamp|deletion.*)$/);
  draft.metadata.annotations = { ...draft.metadata.annotations, [KEEP_UNTIL]: timestamp(now + GRACE_MS) };
  draft.metadata.ownerReferences = owners.length > 0 ? owners : undefined;
  profileOf(refOf(saved)).repair?.(draft);
  return draft;
}
