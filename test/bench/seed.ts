import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import pMap from "p-map";
import { configMap, crd } from "../support/objects.ts";
import type { Json } from "../testbed/api.ts";
import type { Cluster, Namespace } from "../testbed/cluster.ts";

export interface Seed {
  count: number;
  /** Of each ConfigMap's data. */
  bytes?: number;
  prefix?: string;
  labels?: Record<string, string>;
}

export interface Garbage {
  namespace: Namespace;
  selector: string;
  /** Throws unless all the garbage is gone and every neighbour is alive. */
  checkCollected(): Promise<void>;
}

const NEIGHBOURS = 100;

/** Resolves with the names, sorted. The data is random text, so that compression gains what it would on real keys. */
export async function seedConfigMaps(namespace: Namespace, seed: Seed): Promise<string[]> {
  const { count, bytes = 100, prefix = "object", labels } = seed;
  function* objects() {
    for (let index = 0; index < count; index++) {
      const key = randomBytes(bytes).toString("base64").slice(0, bytes);
      yield configMap(`${prefix}-${index}`, labels, { data: { key } });
    }
  }
  return (await namespace.createMany(objects())).map(({ name }) => name).sort();
}

/** A fresh namespace of labelled ConfigMaps beside unlabelled ones. */
export async function seedGarbage(cluster: Cluster, count: number, bytes?: number): Promise<Garbage> {
  const namespace = await cluster.createNamespace();
  const neighbours = await seedConfigMaps(namespace, { count: NEIGHBOURS, prefix: "live" });
  await seedConfigMaps(namespace, { count, bytes, prefix: "garbage", labels: { app: "bench" } });
  return {
    namespace,
    selector: "app=bench",
    checkCollected: async () => assert.deepEqual(await namespace.names("ConfigMap"), neighbours),
  };
}

/** Namespaced kinds in 20 groups, as a cluster with many operators has. They go with the scenario's cluster. */
export async function seedCrds(cluster: Cluster, count: number): Promise<Json[]> {
  const definitions = Array.from({ length: count }, (_, index) =>
    crd(`team${index % 20}.example.com`, `Widget${index}`),
  );
  await pMap(definitions, cluster.applyCrd, { concurrency: 8 });
  return definitions;
}
