import { type Node, profileOf, refText } from "@kubesweep/graph";
import { type Catalog, qualifiedKind, resourceOf } from "@kubesweep/kube";
import { someOf } from "@kubesweep/policy";
import type { Context } from "../../context.ts";
import { coversNamespace, searchesClusterScoped } from "../../namespaces.ts";

export interface Searched {
  catalog: Catalog;
  /** Qualified. */
  kinds: Set<string>;
  /** The cluster-scoped objects that were not searched, carry the labels, and are not in the manifest. */
  left: Node[];
}

/** What this prune left or did not find. Once such an object is out of the manifest, no prune like this one takes it. */
export function pruneNotes(
  { catalog, kinds, left }: Searched,
  { policy, wanted, found = [], scope }: Pick<Context, "policy" | "wanted" | "found" | "scope">,
): string[] {
  const missed: string[] = [];
  const clusterScoped: string[] = [];
  for (const { name, ...object } of wanted.missingFrom(found)) {
    if (name === undefined) continue;
    const resource = resourceOf(catalog, object);
    const inNamespaces = !object.namespace || !resource?.namespaced || coversNamespace(policy, object.namespace);
    if (!resource || (kinds.has(qualifiedKind(resource)) && inNamespaces)) missed.push(refText({ ...object, name }));
    else if (!resource.namespaced && !profileOf(resource).destroys)
      clusterScoped.push(refText({ kind: object.kind, name }));
  }
  const mark = scope.owner ? "the owner reference" : "the labels";
  return [
    missed.length > 0 &&
      `${listed(missed)} in the manifest but not found: not applied, or without ${mark} that prune looks for.`,
    left.length > 0 &&
      `${listed(left.map(refText).sort(), 10)} labelled and not in the manifest, but cluster-scoped, and so left. Add --cluster-scoped.`,
    left.length === 0 &&
      clusterScoped.length > 0 &&
      !searchesClusterScoped(policy) &&
      `${listed(clusterScoped)} cluster-scoped, and those kinds were not searched. Add --cluster-scoped.`,
  ].filter((note) => note !== false);
}

function listed(names: string[], most = 3): string {
  return `${someOf(names, most)} ${names.length === 1 ? "is" : "are"}`;
}
