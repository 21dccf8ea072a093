import { type Catalog, type Cluster, loadCatalog, type ServedResource } from "@kubesweep/kube";
import { didYouMean, InputError, type KindName, spellings } from "@kubesweep/policy";

/** The catalog, fetched again if the cached one has nothing by one of these names. */
export async function catalogWith(cluster: Cluster, names: KindName[]): Promise<Catalog> {
  const catalog = await loadCatalog(cluster);
  const lacks = names.some((name) => name.literal && kindsMeant(catalog, name).length === 0);
  return lacks ? loadCatalog(cluster, { fresh: true }) : catalog;
}

/** As in kubectl, the start of a group will do where no group is written so: `ingress.networking`. */
export function kindsMeant({ resources }: Catalog, name: KindName): ServedResource[] {
  const exact = resources.filter(name.matches);
  if (exact.length > 0 || !name.literal) return exact;
  return resources.filter((resource) =>
    [...resource.group.matchAll(/\./g)].some(({ index }) =>
      name.matches({ ...resource, group: resource.group.slice(0, index) }),
    ),
  );
}

/** The one kind that a literal means. A built-in kind wins over a custom one of the same name, as in kubectl. */
export function resolveKind(catalog: Catalog, name: KindName): ServedResource {
  const matches = kindsMeant(catalog, name);
  const [first] = matches;
  if (!first) {
    const advice = kindSuggestion(catalog, name) || " `kubectl api-resources` lists them.";
    throw new InputError(`The cluster has no kind "${name.text}".${advice}`);
  }
  if (matches.length > 1 && first.group.includes(".") && !first.group.endsWith(".k8s.io")) {
    const options = matches.map(({ plural, group }) => `${plural}.${group}`).join(" or ");
    throw new InputError(`The kind "${name.text}" is ambiguous. Write ${options}.`);
  }
  return first;
}

/** A sentence to append, or nothing. */
export function kindSuggestion({ resources }: Catalog, { text }: KindName): string {
  const known = resources.flatMap((resource) =>
    text.includes(".") ? `${resource.plural}.${resource.group}` : [resource.kind, ...spellings(resource)],
  );
  return didYouMean(text, known);
}
