import type { Json } from "./api.ts";
import type { Client } from "./client.ts";
import type { Discovery, Served } from "./discovery.ts";
import { uniqueName } from "./identities.ts";
import { until } from "./poll.ts";

export const CRD = "CustomResourceDefinition";

export interface Extensions {
  /** Resolves once each served version is in aggregated discovery and can be listed. Applying twice is harmless. */
  applyCrd(crd: Json): Promise<void>;
  /** Resolves once the definition is gone, and its kind has left discovery. */
  deleteCrd(name: string): Promise<void>;
  /** Registers an API group with no back end, and resolves once discovery marks it stale. */
  breakApiGroup(group: string, version?: string): Promise<void>;
}

export function extensions(client: Client, discovery: Discovery): Extensions {
  return {
    async applyCrd(crd) {
      await client.apply(crd);
      const { group, names, versions } = crd.spec;
      for (const { name } of versions.filter((version) => version.served)) {
        const kind = `${group}/${name}/${names.kind}`;
        // Read afresh: a kind that was deleted earlier is still in the client's cache.
        const isDiscovered = async () =>
          (await discovery.served()).some((each) => `${each.apiVersion}/${each.kind}` === kind);
        await until(
          `${kind} to be served`,
          async () => (await isDiscovered()) && client.names(kind).catch(() => false),
        );
      }
    },

    async deleteCrd(name) {
      await client.delete(CRD, name);
      await untilCrdIsGone(client, discovery, name);
    },

    async breakApiGroup(group, version = "v1") {
      const service = { namespace: "default", name: uniqueName("absent") };
      await client.create({
        apiVersion: "apiregistration.k8s.io/v1",
        kind: "APIService",
        metadata: { name: `${version}.${group}` },
        spec: { group, version, service, groupPriorityMinimum: 100, versionPriority: 100, insecureSkipTLSVerify: true },
      });
      await until(`${group} to be stale`, () => isStale(discovery, group));
    },
  };
}

export async function isStale(discovery: Discovery, group: string): Promise<boolean> {
  const found = (await discovery.groups()).find(({ metadata }) => metadata.name === group);
  return found?.versions.some(({ freshness }) => freshness === "Stale") ?? false;
}

/** Until then, a run that searches every kind can be told of one that it then fails to list. */
export async function untilCrdIsGone(client: Client, discovery: Discovery, name: string): Promise<void> {
  await until(`the CRD ${name} to go`, async () => !(await client.get(CRD, name)));
  const isOfCrd = ({ apiVersion, resource }: Served) => `${resource}.${apiVersion.split("/")[0]}` === name;
  const hasLeft = async () =>
    !(await discovery.served()).some(isOfCrd) && !(await isStale(discovery, name.replace(/^[^.]*\./, "")));
  await until(`${name} to leave discovery`, hasLeft);
}
