import type { Cluster } from "../testbed/cluster.ts";
import { discover } from "../testbed/discovery.ts";

const ONLY_WHEN_NAMED = ["Event", "Lease"];

/** How many kinds a run in one namespace searches when its policy names none. */
export async function countSearchedKinds(cluster: Cluster): Promise<number> {
  const searched = (await discover(cluster.api).served()).filter(
    ({ kind, namespaced, verbs }) =>
      namespaced && verbs.includes("list") && verbs.includes("delete") && !ONLY_WHEN_NAMED.includes(kind),
  );
  // A kind is listed in one version only.
  return new Set(searched.map(({ apiVersion, resource }) => `${apiVersion.replace(/[^/]+$/, "")}${resource}`)).size;
}
