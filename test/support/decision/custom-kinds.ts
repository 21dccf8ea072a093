import { expect, onTestFinished } from "vitest";
import type { Json } from "../../testbed/api.ts";
import type { Cluster, Namespace } from "../../testbed/cluster.ts";
import { discover } from "../../testbed/discovery.ts";
import { uniqueName } from "../../testbed/identities.ts";
import { builder, configMap, crd } from "../objects.ts";
import { ownedBy } from "./objects.ts";

export interface CustomKind {
  group: string;
  /** `group/version/Kind`, as the testbed's client takes it. */
  kind: string;
  /** `plural.group`, as a policy takes it. */
  resource: string;
  /** Write it with `apply`: the API server delays a create of a new kind by 2 s, and there is no status subresource. */
  build(name: string, labels?: Record<string, string>, extra?: Json): Json;
  install(): Promise<void>;
  /** Resolves once discovery has dropped it, so that no later run meets a kind that it can't list. */
  remove(): Promise<void>;
}

/** Installs a namespaced kind for the length of the test, in a group of its own unless one is given. */
export async function defineKind(
  cluster: Cluster,
  name: string,
  { group = `${uniqueName("g")}.example.com`, version = "v1" } = {},
): Promise<CustomKind> {
  const definition = crd(group, name, { versions: [version] });
  const apiVersion = `${group}/${version}`;
  const resource = definition.metadata.name;
  const isServed = async () =>
    (await discover(cluster.api).served()).some((served) => served.apiVersion === apiVersion && served.kind === name);
  const install = () => cluster.applyCrd(definition);
  const remove = async () => {
    await cluster.delete("CustomResourceDefinition", resource);
    await expect.poll(() => cluster.get("CustomResourceDefinition", resource)).toBeUndefined();
    await expect.poll(isServed).toBe(false);
  };
  onTestFinished(remove);
  await install();
  return { group, kind: `${apiVersion}/${name}`, resource, build: builder(apiVersion, name), install, remove };
}

/** Kubernetes' collector looks for new kinds every 30 s, and until then nothing cascades from or to them. */
export async function untilCollectorKnows(namespace: Namespace, { kind, build }: CustomKind): Promise<void> {
  const owner = await namespace.create(configMap("probe"));
  await namespace.apply(build("probe", {}, ownedBy(owner)));
  await namespace.delete("ConfigMap", "probe");
  await expect.poll(() => namespace.get(kind, "probe"), { timeout: 90_000, interval: 250 }).toBeUndefined();
}
