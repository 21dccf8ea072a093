import pMap from "p-map";
import type { Api, Json } from "./api.ts";
import type { Discovery } from "./discovery.ts";

/** Objects of one namespace, or of the whole cluster. A kind is `Deployment` or `apps/v1/Deployment`. */
export interface Client {
  /** Also writes the object's `status`, if it has one, through the subresource. */
  create(object: Json): Promise<Json>;
  /** In parallel; resolves with their metadata alone, so that a large seed costs no memory. */
  createMany(objects: Iterable<Json>): Promise<Json[]>;
  /** Server-side apply. */
  apply(object: Json, fieldManager?: string): Promise<Json>;
  /** Deletes the object and creates it again: the same name and content under a new UID. */
  recreate(kind: string, name: string): Promise<Json>;
  /** Undefined if it is absent. */
  get(kind: string, name: string): Promise<Json>;
  list(kind: string, labelSelector?: string): Promise<Json[]>;
  /** Sorted. */
  names(kind: string, labelSelector?: string): Promise<string[]>;
  /** A merge patch, or a JSON patch if it is an array. */
  patch(kind: string, name: string, patch: Json): Promise<Json>;
  patchStatus(kind: string, name: string, status: Json): Promise<Json>;
  /** An absent object is no error. */
  delete(kind: string, name: string, deleteOptions?: Json): Promise<void>;
  path(kind: string, name?: string): Promise<string>;
}

const METADATA_LIST = { accept: "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json" };

export const kindOf = (object: Json): string => `${object.apiVersion}/${object.kind}`;

export function createClient(api: Api, discovery: Discovery, home?: string, onCreate?: (object: Json) => void): Client {
  async function path(kind: string, name?: string, namespace = home) {
    if (name === "") throw new Error("An empty name would address the whole collection");
    const { apiVersion, resource, namespaced } = await discovery.resolve(kind);
    const root = apiVersion === "v1" ? "/api" : "/apis";
    const scope = namespaced && namespace && `namespaces/${namespace}`;
    return [root, apiVersion, scope, resource, name && encodeURIComponent(name)].filter(Boolean).join("/");
  }

  function patchAt(target: string, body: Json) {
    const type = Array.isArray(body) ? "json-patch" : "merge-patch";
    return api.call("PATCH", target, { body, headers: { "content-type": `application/${type}+json` } });
  }

  async function items(kind: string, labelSelector = "", headers = {}) {
    const list = await api.call("GET", `${await path(kind)}?${new URLSearchParams({ labelSelector })}`, { headers });
    return list.items ?? [];
  }

  const client: Client = {
    path,
    async create(object) {
      const collection = await path(kindOf(object), undefined, object.metadata.namespace);
      const created = await api.call("POST", collection, { body: object });
      onCreate?.(created);
      if (!object.status) return created;
      return patchAt(`${collection}/${created.metadata.name}/status`, { status: object.status });
    },
    createMany: (objects) => pMap(objects, async (each) => (await client.create(each)).metadata, { concurrency: 32 }),
    async apply(object, fieldManager = "testbed") {
      const target = await path(kindOf(object), object.metadata.name, object.metadata.namespace);
      const headers = { "content-type": "application/apply-patch+yaml" };
      return api.call("PATCH", `${target}?fieldManager=${fieldManager}&force=true`, { body: object, headers });
    },
    async recreate(kind, name) {
      const { metadata, status: _, ...content } = await api.call("GET", await path(kind, name));
      const { labels, annotations, ownerReferences } = metadata;
      await client.delete(kind, name, { gracePeriodSeconds: 0, propagationPolicy: "Background" });
      return client.create({ ...content, metadata: { name, labels, annotations, ownerReferences } });
    },
    get: async (kind, name) => api.call("GET", await path(kind, name)).catch(unlessAbsent),
    list: (kind, selector) => items(kind, selector),
    names: async (kind, selector) => (await items(kind, selector, METADATA_LIST)).map((o) => o.metadata.name).sort(),
    patch: async (kind, name, patch) => patchAt(await path(kind, name), patch),
    patchStatus: async (kind, name, status) => patchAt(`${await path(kind, name)}/status`, { status }),
    async delete(kind, name, body) {
      await api.call("DELETE", await path(kind, name ?? ""), { body }).catch(unlessAbsent);
    },
  };
  return client;
}

function unlessAbsent(error: Error & { status?: number }): undefined {
  if (error.status !== 404) throw error;
}
