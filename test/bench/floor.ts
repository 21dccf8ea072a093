import pMap from "p-map";
import { Pool } from "undici";
import type { Json } from "../testbed/api.ts";
import type { Cluster } from "../testbed/cluster.ts";
import type { Route } from "./bench.ts";
import type { Garbage } from "./seed.ts";

const CONCURRENCY = 32;
const METADATA_ONLY = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";
/** The largest page that kubesweep asks for. Smaller ones would make the floor easier to reach. */
const PAGE = "5000";

/**
 * The least that any client must do to delete by name: one metadata list, then bare DELETEs.
 * It pays for its connections but for no process start, discovery, guard or backup.
 */
export async function floor(cluster: Cluster, route: Route, garbage: Garbage): Promise<{ seconds: number }> {
  const collection = await garbage.namespace.path("ConfigMap");
  const began = performance.now();
  const pool = new Pool(route.url, { connections: CONCURRENCY, connect: { ca: cluster.ca } });
  const send = (method: string, path: string, accept = "application/json") =>
    pool.request({ method, path, headers: { authorization: `Bearer ${cluster.token}`, accept }, reset: false });

  const query = new URLSearchParams({ labelSelector: garbage.selector });
  const { items } = await (await send("GET", `${collection}?${query}`, METADATA_ONLY)).body.json();
  const remove = async ({ metadata }) => (await send("DELETE", `${collection}/${metadata.name}`)).body.dump();
  await pMap(items, remove, { concurrency: CONCURRENCY });

  const seconds = (performance.now() - began) / 1000;
  await pool.close();
  return { seconds };
}

/**
 * The requests of a restore and nothing else: a POST, then a PATCH that puts the field managers back.
 * It has the objects in memory, so it pays for no process start, discovery, backup or record.
 */
export async function bareRestore(
  cluster: Cluster,
  route: Route,
  collection: string,
  saved: Json[],
): Promise<{ seconds: number }> {
  const annotations = { "kubesweep.dev/keep-until": new Date(Date.now() + 86_400_000).toISOString() };
  const began = performance.now();
  const pool = new Pool(route.url, { connections: CONCURRENCY, connect: { ca: cluster.ca } });
  async function send(method: string, path: string, type: string, object: Json) {
    const headers = { authorization: `Bearer ${cluster.token}`, "content-type": type };
    const request = { method, path: `${path}?fieldManager=floor`, headers, body: JSON.stringify(object), reset: false };
    const { statusCode, body } = await pool.request(request);
    if (statusCode >= 300) throw new Error(`${method} ${path} answered ${statusCode}: ${await body.text()}`);
    return body;
  }
  async function restore({ metadata: { name, labels, managedFields }, data }: Json) {
    const draft = { apiVersion: "v1", kind: "ConfigMap", metadata: { name, labels, annotations }, data };
    const created: Json = await (await send("POST", collection, "application/json", draft)).json();
    const patch = { metadata: { uid: created.metadata.uid, managedFields } };
    await (await send("PATCH", `${collection}/${name}`, "application/merge-patch+json", patch)).dump();
  }
  await pMap(saved, restore, { concurrency: CONCURRENCY });

  const seconds = (performance.now() - began) / 1000;
  await pool.close();
  return { seconds };
}

/** The least that any client must do to know of every object in a collection: a paged metadata list, parsed. */
export async function bareList(
  cluster: Cluster,
  route: Route,
  collection: string,
): Promise<{ seconds: number; listed: number }> {
  const began = performance.now();
  const pool = new Pool(route.url, { connect: { ca: cluster.ca } });
  const headers = { authorization: `Bearer ${cluster.token}`, accept: METADATA_ONLY };
  let [listed, token] = [0, ""];
  do {
    const path = `${collection}?${new URLSearchParams({ limit: PAGE, continue: token })}`;
    const { items, metadata } = await (await pool.request({ method: "GET", path, headers })).body.json();
    listed += items.length;
    token = metadata.continue;
  } while (token);

  const seconds = (performance.now() - began) / 1000;
  await pool.close();
  return { seconds, listed };
}
