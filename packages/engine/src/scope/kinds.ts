import {
  type Catalog,
  type Cluster,
  forgetCatalog,
  loadCatalog,
  qualifiedKind,
  type ServedResource,
} from "@kubesweep/kube";
import { didYouMean, InputError, type KindName, parseKindName, spellings } from "@kubesweep/policy";
import type { Inquiry } from "../context.ts";
import type { Gap } from "../run/report.ts";
import { brokenGroupGap } from "./gaps.ts";

export interface Kinds {
  catalog: Catalog;
  resources: ServedResource[];
  /** Those that the policy names with a literal. */
  named: ServedResource[];
  gaps: Gap[];
  notes: string[];
}

/** Always changing and never a deploy's leftovers, so they are searched only when named. */
const UNSEARCHED = new Set(["Event", "Event.events.k8s.io", "Lease.coordination.k8s.io"]);

export function isCollectable({ verbs }: ServedResource): boolean {
  return verbs.includes("list") && verbs.includes("delete");
}

/** The catalog, fetched again if the cached one has nothing by one of these names. */
export async function catalogWith(cluster: Cluster, names: KindName[]): Promise<Catalog> {
  const catalog = await loadCatalog(cluster);
  const lacks = names.some((name) => name.literal && !catalog.resources.some(name.matches));
  return lacks ? loadCatalog(cluster, { fresh: true }) : catalog;
}

/** The one kind that a literal means. A built-in kind wins over a custom one of the same name, as in kubectl. */
export function resolveKind(catalog: Catalog, name: KindName): ServedResource {
  const matches = catalog.resources.filter(name.matches);
  const [first] = matches;
  if (!first) throw new InputError(`The cluster has no kind "${name.text}".${suggestion(catalog, name) || ADVICE}`);
  if (matches.length > 1 && /\./.test(first.group) && !first.group.endsWith(".k8s.io")) {
    const options = matches.map(({ plural, group }) => `${plural}.${group}`).join(" or ");
    throw new InputError(`The kind "${name.text}" is ambiguous. Write ${options}.`);
  }
  return first;
}

const ADVICE = " `kubectl api-resources` lists them.";

function suggestion({ resources }: Catalog, { text }: KindName): string {
  const qualified = resources.map(({ plural, group }) => `${plural}.${group}`);
  const known = text.includes(".")
    ? qualified
    : resources.flatMap((resource) => [resource.kind, ...spellings(resource)]);
  return didYouMean(text, known);
}

/** Which of the kinds that the cluster serves the policy asks for. */
export async function resolveKinds({ cluster, policy, rule, request }: Inquiry): Promise<Kinds> {
  const included = (policy.kinds ?? ["*"]).map(parseKindName);
  const excluded = (policy.excludeKinds ?? []).map(parseKindName);
  const narrow = request.narrow ? [parseKindName(`${request.narrow.kind}.${request.narrow.group}`)] : [];
  if (request.rediscover && !rule.kinds && included.some((name) => !name.literal)) forgetCatalog(cluster);
  const catalog = await catalogWith(cluster, [...included, ...narrow]);
  const only = request.narrow ? [request.narrow] : (rule.kinds ?? policy.directive?.kinds);

  const mayHold = (name: KindName): boolean => catalog.brokenGroups.some(name.mayBeIn);
  const isServed = (name: KindName): boolean => catalog.resources.some(name.matches);
  const hiddenByOutage = (name: KindName): boolean =>
    !isServed(name) && mayHold(name) && (name.text.includes(".") || !suggestion(catalog, name));
  const named = included
    .filter((name) => name.literal && !hiddenByOutage(name))
    .map((name) => resolveKind(catalog, name));
  for (const resource of named) {
    if (!isCollectable(resource)) throw new InputError(`${qualifiedKind(resource)} can't be listed and deleted.`);
    if (policy.confinedTo && !resource.namespaced) {
      throw new InputError(`${resource.kind} is cluster-scoped, so it needs a ClusterSweepPolicy.`);
    }
  }

  const notes: string[] = [];
  for (const name of excluded.filter((name) => name.literal && !isServed(name))) {
    // A slip here would delete the very kind that was meant to be spared.
    if (suggestion(catalog, name)) resolveKind(catalog, name);
    notes.push(`The excluded kind "${name.text}" is not served by this cluster.`);
  }

  const clusterScoped = policy.clusterScoped ?? policy.namespaces === undefined;
  const byPattern = (resource: ServedResource): boolean =>
    included.some((name) => !name.literal && name.matches(resource)) &&
    (resource.namespaced || clusterScoped) &&
    (rule.kinds !== undefined || !UNSEARCHED.has(qualifiedKind(resource)));
  const isOneOf = (resource: ServedResource, kinds: { group?: string; kind: string }[] | undefined): boolean =>
    kinds?.some(({ group = "", kind }) => group === resource.group && kind === resource.kind) ?? true;
  const resources = catalog.resources.filter(
    (resource) =>
      isCollectable(resource) &&
      (named.includes(resource) || byPattern(resource)) &&
      isOneOf(resource, rule.kinds) &&
      isOneOf(resource, only) &&
      !excluded.some((name) => name.matches(resource)),
  );

  const gaps = catalog.brokenGroups
    .filter((group) => only?.some((kind) => kind.group === group) ?? true)
    .filter((group) => included.some((name) => name.mayBeIn(group) && !(name.literal && isServed(name))))
    .filter((group) => !excluded.some((name) => name.text.startsWith("*.") && name.mayBeIn(group)))
    .map(brokenGroupGap);
  return { catalog, resources, named, gaps, notes };
}
