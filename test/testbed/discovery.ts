import type { Api, Json } from "./api.ts";

export interface Served {
  apiVersion: string;
  kind: string;
  resource: string;
  namespaced: boolean;
  verbs: string[];
}

export interface Discovery {
  /** Every API group, as aggregated discovery has it now. */
  groups(): Promise<Json[]>;
  /** Every kind in every version, read afresh. */
  served(): Promise<Served[]>;
  /** Takes `Deployment`, or `apps/v1/Deployment` where the group or the version matters. */
  resolve(kind: string): Promise<Served>;
}

const AGGREGATED = { accept: "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList" };

export function discover(api: Api): Discovery {
  let known: Served[] = [];

  async function groups() {
    const lists = await Promise.all(["/api", "/apis"].map((path) => api.call("GET", path, { headers: AGGREGATED })));
    return lists.flatMap((list) => list.items);
  }

  async function served() {
    known = (await groups()).flatMap(kindsOf);
    return known;
  }

  async function resolve(kind: string) {
    const matches = (entry: Served) => kind === entry.kind || kind === `${entry.apiVersion}/${entry.kind}`;
    const found = known.find(matches) ?? (await served()).find(matches);
    if (!found) throw new Error(`The testbed serves no kind ${kind}`);
    return found;
  }

  return { groups, served, resolve };
}

function kindsOf(group: Json): Served[] {
  return group.versions.flatMap(({ version, resources = [] }) =>
    resources.map(({ resource, responseKind, scope, verbs = [] }) => ({
      apiVersion: group.metadata.name ? `${group.metadata.name}/${version}` : version,
      kind: responseKind?.kind,
      resource,
      namespaced: scope === "Namespaced",
      verbs,
    })),
  );
}
