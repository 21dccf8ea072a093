export interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
  controller?: boolean;
}

export interface ManagedFields {
  manager?: string;
  subresource?: string;
  time?: string;
  fieldsV1?: { "f:metadata"?: { "f:labels"?: Record<string, unknown> } };
}

export interface Metadata {
  name: string;
  generateName?: string;
  namespace?: string;
  uid: string;
  resourceVersion: string;
  generation?: number;
  creationTimestamp: string;
  deletionTimestamp?: string;
  deletionGracePeriodSeconds?: number;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  finalizers?: string[];
  ownerReferences?: OwnerReference[];
  managedFields?: ManagedFields[];
}

/** An object as this package returns it: `apiVersion` and `kind` are its own even when only metadata was read. */
export interface KubeObject<Spec = unknown, ObjectStatus = unknown> {
  apiVersion: string;
  kind: string;
  metadata: Metadata;
  spec?: Spec;
  status?: ObjectStatus;
  [field: string]: unknown;
}

export interface GroupKind {
  group: string;
  kind: string;
}

/** Enough to address the objects of one kind. */
export interface Resource extends GroupKind {
  version: string;
  plural: string;
  namespaced: boolean;
}

export interface ObjectName {
  namespace?: string;
  name: string;
}

export function groupOf(apiVersion: string): string {
  return apiVersion.includes("/") ? apiVersion.slice(0, apiVersion.indexOf("/")) : "";
}

export function apiVersionOf({ group, version }: Resource): string {
  return group ? `${group}/${version}` : version;
}

/** `ConfigMap`, `Deployment.apps`: unique in a cluster. */
export function qualifiedKind({ group, kind }: GroupKind): string {
  return group ? `${kind}.${group}` : kind;
}

export function sameKind(a: GroupKind, b: { group?: string; kind: string }): boolean {
  return a.kind === b.kind && a.group === (b.group ?? "");
}

export function distinctKinds(kinds: GroupKind[]): GroupKind[] {
  return [...new Map(kinds.map(({ group, kind }) => [qualifiedKind({ group, kind }), { group, kind }])).values()];
}

export function controllerOf(object: KubeObject): OwnerReference | undefined {
  return object.metadata.ownerReferences?.find((owner) => owner.controller);
}
