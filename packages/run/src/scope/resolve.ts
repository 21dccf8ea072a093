import { forbiddenGap, type Gap, grantAdvice } from "@kubesweep/graph";
import {
  type Cluster,
  forgetGrants,
  qualifiedKind,
  type Resource,
  resourceOf,
  type ServedResource,
  sameKind,
} from "@kubesweep/kube";
import { coversNamespace, literalNamespaces } from "@kubesweep/plan";
import { plural, someOf } from "@kubesweep/policy";
import { StopError } from "../model/errors.ts";
import type { CandidateList, Scope } from "../model/scope.ts";
import { type Kinds, resolveKinds } from "./kinds.ts";
import { likelyMistakes } from "./mistakes.ts";
import { resolveOwner } from "./owner.ts";
import { reachFinder, type Search } from "./reach.ts";
import { type RunContext, type RunSetup, setUp } from "./setup.ts";

/** A run's context outside any run. With the verb `watch`, it judges as a run would but needs no right to delete. */
export async function openContext(
  own: Cluster,
  request: RunSetup["request"],
  verb: RunSetup["verb"],
  ownNamespace?: string,
): Promise<RunContext> {
  const setup = { ...(await setUp(own, request, ownNamespace)), verb };
  return { ...setup, scope: await resolveScope(setup) };
}

/** The stage discover: the policy's scope as kinds that are served, listable, deletable and permitted. */
export async function resolveScope(setup: RunSetup): Promise<Scope> {
  const { cluster, policy, rule, request } = setup;
  const verbs = setup.verb === "list" ? "list" : `list and ${setup.verb}`;
  const kinds = await resolveKinds(setup);
  const searches = kinds.resources.flatMap((resource) => searchesOf(resource, setup));
  const askedFor = new Set<Resource>(rule.kinds || policy.directive ? kinds.resources : kinds.named);
  const findReach = reachFinder(setup, askedFor);
  const [mistakes, owner, reaches] = await Promise.all([
    likelyMistakes(setup, kinds),
    policy.owner && resolveOwner(setup, policy.owner),
    Promise.all(searches.map(async (search) => ({ resource: search.resource, ...(await findReach(search)) }))),
  ]);

  const lists = reaches.flatMap((reach) => reach.lists);
  const denied = reaches.filter((reach) => reach.denied);
  const forbidden = denied
    .filter(({ resource }) => askedFor.has(resource))
    .map(({ resource, denied }) => forbiddenGap(cluster, verbs, resource, denied?.namespace));
  const nothingPermitted = lists.length === 0 && denied.length > 0;
  const closed = denied.length > forbidden.length ? closedNamespaces(setup, lists, verbs) : [];
  // A denial that someone is about to mend must not be served from the cache.
  if (nothingPermitted || forbidden.length + closed.length > 0) forgetGrants(cluster);
  if (nothingPermitted) {
    const where = someOf(policy.namespaces ?? ["all namespaces"]);
    const what = forbidden[0]?.message ?? `may not ${verbs} any kind in ${where}${grantAdvice(cluster)}`;
    throw new StopError("forbidden", `Nothing is permitted: ${cluster.impersonated ?? "this identity"} ${what}`);
  }

  const skipped = denied.length - forbidden.length;
  const notes = [...kinds.notes, ...mistakes, ...unservedDirectiveKinds(kinds, setup)];
  if (skipped > 0) notes.push(`Left out ${plural(skipped, "kind")} that this identity may not ${verbs}.`);
  return {
    lists,
    named: kinds.named.map(qualifiedKind),
    owner,
    askedAt: cluster.now() - (Date.now() - request.requestedAt),
    gaps: [...kinds.gaps, ...forbidden, ...closed],
    notes,
  };
}

/** A namespace that was asked for by name, and in which nothing at all could be searched. */
function closedNamespaces({ policy }: RunSetup, lists: CandidateList[], verbs: string): Gap[] {
  const reached = new Set(lists.filter(({ resource }) => resource.namespaced).map(({ namespace }) => namespace));
  const closed = literalNamespaces(policy.namespaces).filter(
    (name) => coversNamespace(policy, name) && !reached.has(name),
  );
  if (closed.length === 0 || reached.has(undefined)) return [];
  return [
    {
      group: "",
      kind: "",
      reason: "forbidden",
      message: `may not ${verbs} any kind in ${someOf(closed)}`,
    },
  ];
}

function searchesOf(resource: ServedResource, { policy }: RunSetup): Search[] {
  if (!policy.directive) return [{ resource, selector: policy.selector }];
  return policy.directive.kinds
    .filter((kind) => sameKind(resource, kind))
    .map(({ namespaces, labelSelector, fieldSelector }) => ({
      resource,
      namespaces,
      selector: [labelSelector, policy.selector].filter(Boolean).join(",") || undefined,
      fieldSelector,
    }));
}

function unservedDirectiveKinds({ catalog }: Kinds, { policy }: RunSetup): string[] {
  return (policy.directive?.kinds ?? [])
    .map(({ group = "", kind }) => ({ group, kind }))
    .filter((kind) => !resourceOf(catalog, kind))
    .map((kind) => `The directive's kind ${qualifiedKind(kind)} is not served by this cluster.`);
}
