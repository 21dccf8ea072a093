import { loadCatalog, qualifiedKind, resourceOf } from "@kubesweep/kube";
import type { Wanted } from "@kubesweep/policy";
import type { LiveWanted, RunContext } from "../context.ts";
import { lostWith } from "../guards/protected-kind.ts";
import { refText } from "../run/report.ts";
import type { Entry } from "../run/run.ts";
import { coversNamespace, searchesClusterScoped } from "../scope/namespaces.ts";
import { someOf } from "../text.ts";

/** What the plan takes that no restore brings back. */
export function irreversibleNotes(planned: Entry[]): string[] {
  const kinds = new Map(planned.map((entry) => [qualifiedKind(entry), entry.kind]));
  return [...kinds].flatMap(([qualified, kind]) => {
    const lost = lostWith(qualified);
    return lost ? `Deleting a ${kind} takes ${lost}, which restore can't bring back.` : [];
  });
}

/** Wanted objects that this prune did not find. Once they leave the manifest, no prune like it will find them either. */
export async function unseenWantedNotes(
  { cluster, policy, wanted, scope }: RunContext,
  live: LiveWanted[],
): Promise<string[]> {
  if (wanted.all.length === 0) return [];
  const catalog = await loadCatalog(cluster);
  const seen = new Set(live.flatMap((object) => wanted.matching(object)));
  const searched = new Set(scope.targets.map(({ resource }) => qualifiedKind(resource)));
  const missed: Wanted[] = [];
  const clusterScoped: Wanted[] = [];
  for (const object of wanted.all.filter((object) => !seen.has(object))) {
    const resource = resourceOf(catalog, object);
    const inNamespaces = !object.namespace || !resource?.namespaced || coversNamespace(policy, object.namespace);
    if (!resource || (searched.has(qualifiedKind(resource)) && inNamespaces)) missed.push(object);
    else if (!resource.namespaced && !lostWith(qualifiedKind(resource)))
      clusterScoped.push({ ...object, namespace: undefined });
  }
  const mark = scope.owner ? "the owner reference" : "the labels";
  return [
    missed.length > 0 &&
      `${listed(missed)} in the manifest but not found: not applied, or without ${mark} that prune looks for.`,
    clusterScoped.length > 0 &&
      !searchesClusterScoped(policy) &&
      `${listed(clusterScoped)} cluster-scoped, and those kinds were not searched. Add --cluster-scoped.`,
  ].filter((note) => note !== false);
}

function listed(objects: Wanted[]): string {
  return `${someOf(objects.map(refText), 3)} ${objects.length === 1 ? "is" : "are"}`;
}
