import type { Cluster } from "./cluster.ts";
import { ApiError, hasCode, provesAbsent } from "./errors.ts";
import { typed } from "./list.ts";
import { mergePatch } from "./merge-patch.ts";
import type { KubeObject, ObjectName, Resource } from "./object.ts";
import { collectionPath, objectPath, withQuery } from "./path.ts";

export const METADATA = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json";

/** A live read. Undefined only when the server proves the object absent. */
export async function getObject(
  cluster: Cluster,
  resource: Resource,
  name: ObjectName,
  { metadataOnly, signal }: { metadataOnly?: boolean; signal?: AbortSignal } = {},
): Promise<KubeObject | undefined> {
  try {
    const accept = metadataOnly ? METADATA : undefined;
    const { value } = await cluster.request<KubeObject>({ path: objectPath(resource, name), accept, signal });
    if (value?.metadata?.name !== name.name) throw new ApiError(0, "the server's answer was not the object");
    return typed(value, resource);
  } catch (error) {
    if (isGone(error, name)) return undefined;
    throw error;
  }
}

export interface DeleteOptions {
  propagationPolicy: "Background" | "Foreground" | "Orphan";
  gracePeriodSeconds?: number;
  maySend?: () => boolean;
  signal?: AbortSignal;
}

export type Deletion = { result: "deleted"; finalizers: string[] } | { result: "gone" | "changed" };

/** Deletes exactly this version of this object. There is no way to delete without preconditions. */
export async function deleteObject(
  cluster: Cluster,
  resource: Resource,
  object: ObjectName & { uid: string; resourceVersion: string },
  { signal, maySend, ...options }: DeleteOptions,
): Promise<Deletion> {
  const { uid, resourceVersion } = object;
  if (!uid || !resourceVersion) throw new ApiError(400, "it has no UID or resourceVersion to make the delete safe");
  try {
    const { value } = await cluster.request<Partial<KubeObject>>({
      method: "DELETE",
      path: objectPath(resource, object),
      // Otherwise the answer may be the whole object, a Secret's values included.
      accept: METADATA,
      body: { apiVersion: "v1", kind: "DeleteOptions", preconditions: { uid, resourceVersion }, ...options },
      signal,
      maySend,
    });
    return { result: "deleted", finalizers: value?.metadata?.finalizers ?? [] };
  } catch (error) {
    if (isGone(error, object)) return { result: "gone" };
    if (hasCode(error, 409)) return { result: "changed" };
    throw error;
  }
}

function isGone(error: unknown, { namespace, name }: ObjectName): boolean {
  return provesAbsent(error, name) || (namespace !== undefined && provesAbsent(error, namespace));
}

export async function createObject(
  cluster: Cluster,
  resource: Resource,
  object: { metadata: ObjectName },
  { dryRun = false, signal }: { dryRun?: boolean; signal?: AbortSignal } = {},
): Promise<KubeObject> {
  const query = { fieldManager: "kubesweep", dryRun: dryRun && "All" };
  const path = withQuery(collectionPath(resource, object.metadata.namespace), query);
  return (await cluster.request<KubeObject>({ method: "POST", path, body: object, signal })).value;
}

/** A JSON merge patch. Put `metadata.resourceVersion` or `metadata.uid` in it to make them preconditions. */
export async function patchObject(
  cluster: Cluster,
  resource: Resource,
  name: ObjectName,
  patch: object,
  subresource?: "status",
): Promise<KubeObject> {
  const path = objectPath(resource, name) + (subresource ? `/${subresource}` : "");
  const contentType = "application/merge-patch+json";
  return (await cluster.request<KubeObject>({ method: "PATCH", path, contentType, body: patch })).value;
}

/** Replaces the status of this version of an object, unless it is already so. A 409 means that the object has changed. */
export async function writeStatus<T extends KubeObject>(
  cluster: Cluster,
  resource: Resource,
  object: T,
  status: object,
): Promise<T> {
  const changes = mergePatch(object.status as object | undefined, status);
  if (!changes) return object;
  const { metadata } = object;
  return (await patchObject(
    cluster,
    resource,
    metadata,
    { metadata: { resourceVersion: metadata.resourceVersion }, status: changes },
    "status",
  )) as T;
}
