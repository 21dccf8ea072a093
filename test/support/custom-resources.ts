import { conditionalTtlCrd } from "@kubesweep/conditional-ttl";
import { policyCrds } from "@kubesweep/policy";
import type { Json } from "../testbed/api.ts";
import type { Client } from "../testbed/client.ts";
import type { Cluster } from "../testbed/cluster.ts";
import { configMap } from "./objects.ts";

const resource =
  (apiVersion: string, kind: string) =>
  (name: string, spec: Json, metadata: Json = {}): Json => ({
    apiVersion,
    kind,
    metadata: { name, ...metadata },
    spec,
  });

export const clusterPolicy = resource("kubesweep.dev/v1alpha1", "ClusterSweepPolicy");
export const sweepPolicy = resource("kubesweep.dev/v1alpha1", "SweepPolicy");
export const conditionalTtl = resource("cleaner.vtex.io/v1alpha1", "ConditionalTTL");

/** A ConditionalTTL's target that is deleted and shown to the conditions: a ConfigMap, unless `reference` says otherwise. */
export const target = (name: string, reference: Json = { name }, fields: Json = {}): Json => ({
  name,
  delete: true,
  includeWhenEvaluating: true,
  reference: { apiVersion: "v1", kind: "ConfigMap", ...reference },
  ...fields,
});

export const annotated = (name: string, annotations: Json, labels: Json = {}): Json =>
  configMap(name, labels, { metadata: { annotations } });

export const withTtl = (name: string, ttl: string, labels?: Json): Json =>
  annotated(name, { "kubesweep.dev/ttl": ttl }, labels);

export async function installCrds(cluster: Cluster): Promise<void> {
  await Promise.all([...policyCrds(), conditionalTtlCrd()].map(cluster.applyCrd));
}

/** Finalizers and all, so that the next service on this cluster finds nothing to act on. */
export async function removeCustomResources(cluster: Cluster): Promise<void> {
  const installed = await cluster.names("CustomResourceDefinition");
  const ours = [...policyCrds(), conditionalTtlCrd()].filter(({ metadata }) => installed.includes(metadata.name));
  for (const { kind } of ours.map(({ spec }) => spec.names)) {
    for (const { metadata } of await cluster.list(kind)) {
      const client = metadata.namespace ? cluster.in(metadata.namespace) : cluster;
      if (metadata.finalizers)
        await client.patch(kind, metadata.name, { metadata: { finalizers: null } }).catch(unlessGone);
      await client.delete(kind, metadata.name);
    }
  }
}

function unlessGone(error: Error & { status?: number }): void {
  if (error.status !== 404) throw error;
}

export async function statusOf(client: Client, kind: string, name: string): Promise<Json> {
  return (await client.get(kind, name))?.status;
}

export async function readyOf(client: Client, kind: string, name: string): Promise<Json> {
  return (await statusOf(client, kind, name))?.conditions?.[0];
}

/** The Events that kubesweep posted about objects of this name, with this reason if one is given. */
export async function eventsAbout(client: Client, name: string, reason?: string): Promise<Json[]> {
  return (await client.list("v1/Event")).filter(
    (event) =>
      event.source.component === "kubesweep" &&
      event.involvedObject.name === name &&
      event.reason === (reason ?? event.reason),
  );
}

export async function eventReasons(client: Client, name: string): Promise<string[]> {
  return [...new Set((await eventsAbout(client, name)).map(({ reason }) => reason))].sort();
}
