import pMap from "p-map";
import { Pool } from "undici";
import type { Cluster } from "../testbed/cluster.ts";
import type { Route } from "./bench.ts";
import type { Garbage } from "./seed.ts";

const CONCURRENCY = 32;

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
  const metadataOnly = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";
  const { items } = await (await send("GET", `${collection}?${query}`, metadataOnly)).body.json();
  const remove = async ({ metadata }) => (await send("DELETE", `${collection}/${metadata.name}`)).body.dump();
  await pMap(items, remove, { concurrency: CONCURRENCY });

  const seconds = (performance.now() - began) / 1000;
  await pool.close();
  return { seconds };
}
