import { type Cluster, loadCatalog, resourceOf } from "@kubesweep/kube";
import { isSystemNamespace } from "@kubesweep/plan";
import { declarationOf, InputError, type PolicySpec } from "@kubesweep/policy";

/** Where to look without -n: the context's namespace, or for prune those that the manifest deploys to. */
export async function defaultNamespaces(
  cluster: Cluster,
  { rule, wanted = [] }: Partial<PolicySpec>,
): Promise<string[]> {
  const own = cluster.connection.endpoint.namespace;
  const catalog = wanted.length > 0 ? await loadCatalog(cluster) : undefined;
  const places = wanted.flatMap((object) => {
    const resource = catalog && resourceOf(catalog, object);
    return (resource ? resource.namespaced : object.namespace) ? [object.namespace] : [];
  });
  const named = places.filter((namespace) => namespace !== undefined);
  if (named.length > 0 && named.length === places.length) return [...new Set(named)];
  // In a policy it would count as named, and lift the guard.
  if (
    !(rule && declarationOf(rule).entersSystemNamespaces) &&
    isSystemNamespace(own, process.env.KUBESWEEP_NAMESPACE) &&
    !named.includes(own)
  ) {
    throw new InputError(`The context's namespace is ${own}, a system namespace. To collect there, pass -n ${own}.`);
  }
  return [...new Set([...named, own])];
}
