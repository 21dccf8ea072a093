import { policyCrds } from "@kubesweep/policy";
import { onTestFinished } from "vitest";
import { builder, configMap } from "../../support/objects.ts";
import type { Json } from "../../testbed/api.ts";
import type { Cluster, Namespace } from "../../testbed/cluster.ts";

/** Creates the ConfigMaps old-000, old-001 and so on, and returns the spec that selects them. */
export async function seedGarbage(namespace: Namespace, count: number): Promise<Json> {
  const names = Array.from({ length: count }, (_, index) => `old-${String(index).padStart(3, "0")}`);
  await namespace.createMany(names.map((name) => configMap(name, { app: "shop" })));
  return { rule: "select", namespaces: [namespace.name], kinds: ["ConfigMap"], selector: "app=shop" };
}

/** They are deleted as soon as the test ends: a namespace takes a while to go, and the next watcher would run them. */
export async function createPolicies(cluster: Cluster, namespace: Namespace, specs: Record<string, Json>) {
  await Promise.all(policyCrds().map((crd) => cluster.applyCrd(crd)));
  for (const [name, spec] of Object.entries(specs)) {
    await namespace.create(builder("kubesweep.dev/v1alpha1", "SweepPolicy")(name, {}, { spec }));
    onTestFinished(() => namespace.delete("SweepPolicy", name));
  }
}
