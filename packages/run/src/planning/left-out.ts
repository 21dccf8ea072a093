import { isCollectable, isNamespace, type Node, nodeOf } from "@kubesweep/graph";
import { ApiError, grantFor, listAll, loadCatalog, qualifiedKind, type ServedResource } from "@kubesweep/kube";
import { coversNamespace, pruneNotes, searchesClusterScoped } from "@kubesweep/plan";
import { matchesSelector, parseKindName, parseSelector } from "@kubesweep/policy";
import type { RunContext } from "../scope/setup.ts";

/** For a rule that follows a deploy: what of the manifest it did not find, and what it leaves at cluster scope. */
export async function deployNotes(context: RunContext, found: Node[]): Promise<string[]> {
  const { rule, cluster, policy, scope } = context;
  if (!rule.followsDeploy) return [];
  const catalog = await loadCatalog(cluster);
  const kinds = new Set(scope.lists.map(({ resource }) => qualifiedKind(resource)));
  const [included, excluded] = [policy.kinds ?? ["*"], policy.excludeKinds ?? []].map((names) =>
    names.map(parseKindName),
  );
  const unsearched = catalog.resources.filter(
    (resource) =>
      !resource.namespaced &&
      isCollectable(resource) &&
      !kinds.has(qualifiedKind(resource)) &&
      included?.some((name) => name.matches(resource)) &&
      !excluded?.some((name) => name.matches(resource)),
  );
  const isLeft = !searchesClusterScoped(policy) && !policy.directive && !policy.confinedTo && !scope.owner;
  const left = await Promise.all((isLeft ? unsearched : []).map((resource) => labelled(context, resource)));
  return pruneNotes({ catalog, kinds, left: left.flat() }, { ...context, found });
}

/** It is only for a note, so a list that fails is passed over. */
async function labelled({ cluster, policy, wanted, signal }: RunContext, resource: ServedResource): Promise<Node[]> {
  const { selector } = policy;
  if (selector === undefined || (await grantFor(cluster, "list", resource)) !== true) return [];
  const objects = await listAll(cluster, resource, { labelSelector: selector, metadataOnly: true, signal }).catch(
    (error) => {
      if (!(error instanceof ApiError)) throw error;
      return [];
    },
  );
  const terms = parseSelector(selector);
  return objects
    .filter(({ metadata }) => matchesSelector(terms, metadata.labels))
    .map((object) => nodeOf(object))
    .filter(
      (node) =>
        !node.owners &&
        wanted.matching(node).length === 0 &&
        !(isNamespace(node) && coversNamespace(policy, node.name)),
    );
}
