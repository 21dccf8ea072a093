import { type GroupKind, groupOf, type KubeObject } from "@kubesweep/kube";
import type { Selector } from "@kubesweep/policy";
import type { Address, ObjectRef } from "./ref.ts";

/** One object in the graph. It holds no body and none of a Secret's values. */
export interface Node extends ObjectRef, Facts {
  resourceVersion: string;
  createdAt: string;
  owners?: Owner[];
  markers?: Marker[];
  /** The release or application that says this object is its own. */
  deployer?: Deployer;
  /** Helm writes no release's name on a hook, so any record may declare it. */
  isHelmHook?: boolean;
  /** Set once it is being deleted: the finalizers that it waits for. */
  terminating?: string[];
  labels?: Record<string, string>;
  /** The field managers that set the labels by which a policy selects. */
  labelledBy?: string[];
}

/** What the file for an object's kind reads from it. */
export interface Facts {
  edges?: Edge[];
  /** A pod, Job or other run that has ended. */
  isFinished?: boolean;
  /** It is only kept for a rollback. */
  isOldRevision?: boolean;
  /** Kubernetes makes it again from other objects, so it needs no backup. */
  isDerived?: boolean;
  /** Who reads it by a label or a fixed name, so that nothing ever refers to it. */
  readBy?: string;
  /** `readBy` would break without it. */
  isEssential?: boolean;
  /** It needs nothing once this object has gone. */
  boundTo?: Address;
  /** Of a deployer's record: whose it is. */
  recordOf?: Deployer & { isUnreadable?: boolean };
  storageBytes?: number;
  /** Of an admission policy: the kind of its parameters. */
  paramKind?: GroupKind;
}

/** An owner reference. It gives no namespace: a namespaced owner is in its dependent's. */
export interface Owner extends GroupKind {
  name: string;
  uid: string;
  controller?: boolean;
}

/** A label or annotation that says "don't delete this". */
export interface Marker {
  key: string;
  message: string;
  until?: number;
}

export interface Deployer {
  tool: "Helm" | "Flux" | "Argo CD";
  namespace?: string;
  name: string;
}

export interface Edge {
  /**
   * `owns`: deleting this node deletes the other. `ownedBy` and `containedIn` are for where only the dependent says so.
   * `needs`: this node breaks without the other. `serves`: it is of use only while the other lives, and never keeps
   * it alive. `declares`: a deployer put the other there and still wants it.
   */
  type: "owns" | "ownedBy" | "containedIn" | "needs" | "serves" | "declares";
  to: Pointer;
  /** Where the object says so. */
  field: string;
  /** Requests to the API server fail while the other end is missing. */
  failsClosed?: boolean;
  /** The markers that make this owner leave an object behind. */
  honours?: (marker: Marker) => boolean;
}

/** The far end of an edge. What is left out matches anything, and a cluster-scoped object is in every namespace. */
export interface Pointer {
  group?: string;
  kind?: string;
  /** The kind as RBAC spells it. */
  plural?: string;
  /** The kind is the `paramKind` of this object. */
  kindFrom?: Address;
  namespace?: string;
  name?: string | RegExp;
  selector?: Selector;
}

export function refOf({ apiVersion, kind, metadata: { namespace, name, uid } }: KubeObject): ObjectRef {
  return { group: groupOf(apiVersion), kind, namespace, name, uid };
}

export function deployerText({ tool, namespace, name }: Deployer): string {
  const noun = { Helm: "release", Flux: "Kustomization", "Argo CD": "Application" }[tool];
  return `the ${tool} ${noun} ${namespace ? `${namespace}/` : ""}${name}`;
}
