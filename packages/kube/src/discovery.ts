import type { Cluster } from "./cluster.ts";
import { ApiError } from "./errors.ts";
import { type GroupKind, type Resource, sameKind } from "./object.ts";

export interface ServedResource extends Resource {
  singular: string;
  shortNames: string[];
  categories: string[];
  verbs: string[];
}

export interface Catalog {
  /** One version of each resource, in the server's order of preference. */
  resources: ServedResource[];
  /** Groups with a version whose kinds are unknown, because its server does not answer. */
  brokenGroups: string[];
  /** When it was asked for, on this process's clock. */
  askedAt: number;
}

interface GroupDiscoveryList {
  kind?: string;
  items?: {
    metadata?: { name?: string };
    versions?: { version: string; freshness?: string; resources?: ResourceDiscovery[] }[];
  }[];
}

interface ResourceDiscovery {
  resource: string;
  responseKind?: { kind: string };
  scope: string;
  singularResource?: string;
  shortNames?: string[];
  categories?: string[];
  verbs?: string[];
}

const AGGREGATED = ["v2", "v2beta1"]
  .map((version) => `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList`)
  .concat("application/json")
  .join(",");

/** They hold nothing deletable, and are often down. */
const METRICS_GROUP = /(^|\.)metrics\.k8s\.io$/;

/** What the cluster serves. Cached for a minute, unless a group is broken, `fresh` is set or it predates `notBefore`. */
export async function loadCatalog(
  cluster: Cluster,
  { fresh = false, notBefore = 0 }: { fresh?: boolean; notBefore?: number } = {},
): Promise<Catalog> {
  if (fresh) forgetCatalog(cluster);
  const catalog = await cluster.cached(
    "catalog",
    () => fetchCatalog(cluster),
    ({ brokenGroups }) => brokenGroups.length === 0,
  );
  return fresh || catalog.askedAt >= notBefore ? catalog : loadCatalog(cluster, { fresh: true });
}

export function forgetCatalog(cluster: Cluster): void {
  cluster.forget("catalog");
}

export function resourceOf(catalog: Catalog, kind: GroupKind): ServedResource | undefined {
  return catalog.resources.find((resource) => sameKind(resource, kind));
}

/** Looks in the cache first, and asks the server again before it says that there is no such resource. */
export async function findResource(
  cluster: Cluster,
  matches: (resource: ServedResource) => boolean,
): Promise<ServedResource | undefined> {
  const cached = (await loadCatalog(cluster)).resources.find(matches);
  return cached ?? (await loadCatalog(cluster, { fresh: true })).resources.find(matches);
}

async function fetchCatalog(cluster: Cluster): Promise<Catalog> {
  const askedAt = Date.now();
  const answers = await Promise.all(
    ["/api", "/apis"].map((path) => cluster.request<GroupDiscoveryList>({ path, accept: AGGREGATED })),
  );
  if (answers.some(({ value }) => value?.kind !== "APIGroupDiscoveryList")) {
    throw new ApiError(0, `${cluster.server} has no aggregated discovery. kubesweep needs Kubernetes 1.27 or newer.`);
  }
  const resources = new Map<string, ServedResource>();
  const brokenGroups = new Set<string>();
  for (const { metadata, versions = [] } of answers.flatMap(({ value }) => value.items ?? [])) {
    const group = metadata?.name ?? "";
    for (const { version, freshness, resources: served = [] } of versions) {
      if (freshness === "Stale") {
        if (!METRICS_GROUP.test(group)) brokenGroups.add(group);
        continue;
      }
      for (const found of served) {
        const key = `${found.resource}.${group}`;
        if (found.responseKind?.kind && !resources.has(key)) resources.set(key, describe(group, version, found));
      }
    }
  }
  return { resources: [...resources.values()], brokenGroups: [...brokenGroups], askedAt };
}

function describe(group: string, version: string, found: ResourceDiscovery): ServedResource {
  return {
    group,
    version,
    kind: found.responseKind?.kind ?? "",
    plural: found.resource,
    namespaced: found.scope === "Namespaced",
    singular: found.singularResource ?? "",
    shortNames: found.shortNames ?? [],
    categories: found.categories ?? [],
    verbs: found.verbs ?? [],
  };
}
