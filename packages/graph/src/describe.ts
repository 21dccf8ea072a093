import { groupOf, type KubeObject } from "@kubesweep/kube";
import { gitOpsDeployerOf } from "./kinds/gitops.ts";
import { helmReleaseOf } from "./kinds/helm.ts";
import { profileOf } from "./kinds/index.ts";
import { markersIn } from "./markers.ts";
import type { Facts, Node, Owner } from "./node.ts";

/** An object's node, from its metadata and whatever else was read from it. Fields that don't apply are left unset. */
export function nodeOf(object: KubeObject, more?: Facts): Node {
  const { kind, metadata } = object;
  const {
    namespace,
    name,
    uid,
    resourceVersion,
    creationTimestamp: createdAt,
    ownerReferences,
    annotations,
  } = metadata;
  const node: Node = { group: groupOf(object.apiVersion), kind, namespace, name, uid, resourceVersion, createdAt };
  if (ownerReferences?.length) {
    node.owners = ownerReferences.map(
      ({ apiVersion, kind, name, uid, controller }): Owner => ({
        group: groupOf(apiVersion),
        kind,
        name,
        uid,
        controller,
      }),
    );
  }
  const markers = markersIn(metadata);
  if (markers) node.markers = markers;
  const deployer = helmReleaseOf(annotations) ?? gitOpsDeployerOf(metadata);
  if (deployer) node.deployer = deployer;
  if (annotations?.["helm.sh/hook"]) node.isHelmHook = true;
  if (metadata.deletionTimestamp) node.terminating = metadata.finalizers ?? [];
  const facts = profileOf(node).fromMetadata?.(object);
  if (facts) Object.assign(node, facts);
  return more ? withFacts(node, more) : node;
}

/** The node of an object that was read whole. */
export function wholeNodeOf(object: KubeObject): Node {
  return nodeOf(object, profileOf({ group: groupOf(object.apiVersion), kind: object.kind }).fromBody?.(object));
}

/** Two readings of one object. Whatever either says is kept, which errs towards keeping the object. */
export function withFacts(node: Node, later: Facts): Node {
  const edges = node.edges && later.edges ? [...node.edges, ...later.edges] : (later.edges ?? node.edges);
  return { ...node, ...later, edges: edges?.length ? edges : undefined };
}

/** It is in no cascade but its Namespace's or its CRD's, and has no bearing on any other node's fate. */
export function isIsolated(node: Node): boolean {
  const { owners, edges, markers, terminating, isFinished, recordOf, paramKind, storageBytes } = node;
  return !(owners || edges || markers || terminating || isFinished || recordOf || paramKind || storageBytes);
}
