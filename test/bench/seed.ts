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

export interface Restorable extends Garbage {
  saved: Json[];
  /** Throws unless all the garbage is back with its labels, data and field managers. */
  checkRestored(): Promise<void>;
}

export async function seedRestorable(cluster: Cluster, count: number): Promise<Restorable> {
  const garbage = await seedGarbage(cluster, count);
  const list = () => garbage.namespace.list("ConfigMap", garbage.selector);
  const content = ({ metadata: { name, labels, managedFields }, data }: Json) => ({
    name,
    labels,
    managedFields,
    data,
  });
  const saved = await list();
  assert.equal(saved.length, count);
  async function checkRestored() {
    const live = await list();
    assert.equal(live.length, count);
    // One at a time, because the difference of two long lists takes minutes to print.
    for (const [index, object] of live.entries()) assert.deepEqual(content(object), content(saved[index]));
  }
  return { ...garbage, saved, checkRestored };
}

/** Namespaced kinds in 20 groups, as a cluster with many operators has. They go with the scenario's cluster. */
export async function seedCrds(cluster: Cluster, count: number): Promise<Json[]> {
  const definitions = Array.from({ length: count }, (_, index) =>
    crd(`team${index % 20}.example.com`, `Widget${index}`),
  );
  await pMap(definitions, cluster.applyCrd, { concurrency: 8 });
  return definitions;
}
