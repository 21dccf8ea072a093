import { forgetGrants, qualifiedKind, type Resource, resourceOf, type ServedResource, sameKind } from "@kubesweep/kube";
import type { Inquiry, Scope, Target } from "../context.ts";
import { StopError } from "../run/errors.ts";
import type { Gap } from "../run/report.ts";
import { plural, someOf } from "../text.ts";
import { forbiddenGap, grantAdvice } from "./gaps.ts";
import { type Kinds, resolveKinds } from "./kinds.ts";
import { coversNamespace, literalNamespaces } from "./namespaces.ts";
import { resolveOwner } from "./owner.ts";
import { slipsIn } from "./slips.ts";
import { reachFinder, type Search } from "./targets.ts";

/** The stage discover: the policy's scope as kinds that are served, listable, deletable and permitted. */
export async function resolveScope(inquiry: Inquiry): Promise<Scope> {
  const { cluster, policy, rule, request } = inquiry;
  const verbs = `list and ${inquiry.verb}`;
  const kinds = await resolveKinds(inquiry);
  const searches = kinds.resources.flatMap((resource) => searchesOf(resource, inquiry));
  const askedFor = new Set<Resource>(rule.kinds || policy.directive ? kinds.resources : kinds.named);
  const findReach = reachFinder(inquiry, askedFor);
  const [slips, owner, reaches] = await Promise.all([
    slipsIn(inquiry, kinds),
    policy.owner && resolveOwner(inquiry, policy.owner),
    Promise.all(searches.map(async (search) => ({ resource: search.resource, ...(await findReach(search)) }))),
  ]);

  const targets = reaches.flatMap((reach) => reach.targets);
  const denied = reaches.filter((reach) => reach.denied);
  const forbidden = denied
    .filter(({ resource }) => askedFor.has(resource))
    .map(({ resource, denied }) => forbiddenGap(cluster, verbs, resource, denied?.namespace));
  const nothingPermitted = targets.length === 0 && denied.length > 0;
  const closed = denied.length > forbidden.length ? closedNamespaces(inquiry, targets, verbs) : [];
  // A denial that someone is about to mend must not be served from the cache.
  if (nothingPermitted || forbidden.length + closed.length > 0) forgetGrants(cluster);
  if (nothingPermitted) {
    const where = someOf(policy.namespaces ?? ["all namespaces"]);
    const what = forbidden[0]?.message ?? `may not ${verbs} any kind in ${where}${grantAdvice(cluster)}`;
    throw new StopError("forbidden", `Nothing is permitted: ${cluster.impersonated ?? "this identity"} ${what}`);
  }

  const skipped = denied.length - forbidden.length;
  const notes = [...kinds.notes, ...slips, ...unservedDirectiveKinds(kinds, inquiry)];
  if (skipped > 0) notes.push(`Left out ${plural(skipped, "kind")} that this identity may not ${verbs}.`);
  return {
    targets,
    named: kinds.named.map(qualifiedKind),
    owner,
    askedAt: cluster.now() - (Date.now() - request.requestedAt),
    gaps: [...kinds.gaps, ...forbidden, ...closed],
    notes,
  };
}

/** A namespace that was asked for by name, and in which nothing at all could be searched. */
function closedNamespaces({ policy }: Inquiry, targets: Target[], verbs: string): Gap[] {
  const reached = new Set(targets.filter(({ resource }) => resource.namespaced).map(({ namespace }) => namespace));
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

function searchesOf(resource: ServedResource, { policy }: Inquiry): Search[] {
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

function unservedDirectiveKinds({ catalog }: Kinds, { policy }: Inquiry): string[] {
  return (policy.directive?.kinds ?? [])
    .map(({ group = "", kind }) => ({ group, kind }))
    .filter((kind) => !resourceOf(catalog, kind))
    .map((kind) => `The directive's kind ${qualifiedKind(kind)} is not served by this cluster.`);
}
