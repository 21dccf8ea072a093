import { brokenGroupGap, type Gap, isCollectable, profileOf } from "@kubesweep/graph";
import { type Catalog, forgetCatalog, qualifiedKind, type ServedResource, sameKind } from "@kubesweep/kube";
import { searchesClusterScoped } from "@kubesweep/plan";
import { InputError, type KindName, parseKindName } from "@kubesweep/policy";
import { catalogWith, kindSuggestion, kindsMeant, resolveKind } from "./kind-names.ts";
import type { RunSetup } from "./setup.ts";

export interface Kinds {
  catalog: Catalog;
  resources: ServedResource[];
  /** Those that the policy names with a literal. */
  named: ServedResource[];
  gaps: Gap[];
  notes: string[];
}

/** Which of the kinds that the cluster serves the policy asks for. */
export async function resolveKinds(setup: RunSetup): Promise<Kinds> {
  const { cluster, policy, rule, request } = setup;
  const included = (policy.kinds ?? ["*"]).map(parseKindName);
  const excluded = (policy.excludeKinds ?? []).map(parseKindName);
  const narrow = (request.narrow?.kinds ?? []).map(({ kind, group }) => parseKindName(`${kind}.${group}`));
  if (request.rediscover && !rule.kinds && included.some((name) => !name.literal)) forgetCatalog(cluster);
  const catalog = await catalogWith(cluster, [...included, ...narrow]);
  const only = request.narrow?.kinds ?? rule.kinds ?? policy.directive?.kinds;

  const isServed = (name: KindName): boolean => kindsMeant(catalog, name).length > 0;
  const hiddenByOutage = (name: KindName): boolean =>
    !isServed(name) &&
    catalog.brokenGroups.some(name.mayBeIn) &&
    (name.text.includes(".") || !kindSuggestion(catalog, name));
  const named = included
    .filter((name) => name.literal && !hiddenByOutage(name))
    .map((name) => resolveKind(catalog, name));
  for (const resource of named) checkNamed(resource, setup);
  // A misspelt exclusion would delete the very kind that was meant to be spared.
  for (const name of excluded.filter((name) => name.literal && !isServed(name))) {
    const suggestion = kindSuggestion(catalog, name);
    const advice = `If not, leave it out, or write it as a pattern: ${name.text}*`;
    if (suggestion) throw new InputError(`The cluster has no kind "${name.text}".${suggestion} ${advice}`);
  }

  const byPattern = (resource: ServedResource): boolean =>
    included.some((name) => !name.literal && name.matches(resource)) &&
    (resource.namespaced || searchesClusterScoped(policy)) &&
    (rule.kinds !== undefined || !profileOf(resource).isSearchedOnlyByName);
  const spared = new Set(excluded.flatMap((name) => kindsMeant(catalog, name)));
  const resources = catalog.resources.filter(
    (resource) =>
      isCollectable(resource) &&
      (named.includes(resource) || byPattern(resource)) &&
      isOneOf(resource, rule.kinds) &&
      isOneOf(resource, only) &&
      !spared.has(resource),
  );

  const gaps = catalog.brokenGroups
    .filter((group) => only?.some((kind) => kind.group === group) ?? true)
    .filter((group) => included.some((name) => name.mayBeIn(group) && !(name.literal && isServed(name))))
    .filter((group) => !excluded.some((name) => name.text.startsWith("*.") && name.mayBeIn(group)))
    .map(brokenGroupGap);
  const notes = [...included, ...excluded]
    .filter((name) => !isServed(name) && !hiddenByOutage(name))
    .map(({ text }) => `The cluster serves no kind "${text}".`);
  return { catalog, resources, named, gaps, notes };
}

export function requireCollectable(resource: ServedResource): void {
  const kind = qualifiedKind(resource);
  const { aliasOf } = profileOf(resource);
  if (aliasOf) throw new InputError(`A ${resource.kind} is a ${aliasOf}. Name the kind ${aliasOf}.`);
  if (!isCollectable(resource)) throw new InputError(`${kind} can't be listed and deleted, so no run takes it.`);
}

function checkNamed(resource: ServedResource, { policy, rule }: RunSetup): void {
  const kind = qualifiedKind(resource);
  requireCollectable(resource);
  if (!isOneOf(resource, rule.kinds))
    throw new InputError(`The rule ${policy.rule} never takes a ${kind}. Use select.`);
  if (policy.confinedTo && !resource.namespaced) {
    throw new InputError(`${resource.kind} is cluster-scoped, so it needs a ClusterSweepPolicy.`);
  }
}

function isOneOf(resource: ServedResource, kinds: { group?: string; kind: string }[] | undefined): boolean {
  return kinds?.some((kind) => sameKind(resource, kind)) ?? true;
}
