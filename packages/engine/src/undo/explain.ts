import { getObject, listAll, loadCatalog, qualifiedKind, resourceOf } from "@kubesweep/kube";
import { InputError, POLICY_KINDS, type Policy, parseKindName, type RuleName } from "@kubesweep/policy";
import { isConfig } from "../guards/in-use.ts";
import type { Host } from "../host.ts";
import { requestOf } from "../policy-object.ts";
import { stopFor } from "../run/errors.ts";
import { refText } from "../run/report.ts";
import { catalogWith, kindsMeant, resolveKind } from "../scope/kind-names.ts";
import { requireCollectable } from "../scope/kinds.ts";
import type { Claim, Explanation, Question } from "./answers.ts";
import { claimOf, type Explained } from "./claims.ts";
import { objectMatcher } from "./inventory.ts";
import { findDeletion } from "./past.ts";

export type ClaimFinder = (subject: Explained) => Promise<Claim[]>;

/** What can't be looked at becomes a note, and costs the answer nothing else. */
type OrNote = <T>(what: string, finding: Promise<T[]>) => Promise<T[]>;

/** These take an object for what it is, with no selector to choose it. */
const SELF_EVIDENT: RuleName[] = ["expired", "pods", "leases"];

/** What will become of an object, or what became of it. */
export async function explain(
  host: Host,
  question: Question,
  { findClaims, tenantAccount }: { findClaims?: ClaimFinder; tenantAccount?: string },
): Promise<Explanation> {
  const cluster = await host.clusters.get(question.context);
  const kindName = parseKindName(question.kind);
  if (!kindName.literal) throw new InputError(`explain takes one kind, not "${question.kind}".`);
  const catalog = await catalogWith(cluster, [kindName]);
  const resource = kindsMeant(catalog, kindName).length > 0 ? resolveKind(catalog, kindName) : undefined;
  const { name } = question;
  const namespace =
    resource?.namespaced === false ? undefined : (question.namespace ?? cluster.connection.endpoint.namespace);
  const object = resource && (await getObject(cluster, resource, { namespace, name }));
  const notes: string[] = [];

  if (!resource || !object) {
    const found = await findDeletion(host, cluster, objectMatcher(catalog, { ...question, namespace }), notes);
    const { group, kind } = found?.object ?? resolveKind(catalog, kindName);
    const gone = { group, kind, namespace: found ? found.object.namespace : namespace, name };
    return { cluster: cluster.name, object: gone, live: false, claims: [], deletion: found?.deletion, notes };
  }

  requireCollectable(resource);
  const subject: Explained = { cluster, resource, object, ownNamespace: host.ownNamespace, tenantAccount };
  const orNote: OrNote = (what, finding) =>
    finding.catch((error) => {
      if (!stopFor(error)) throw error;
      notes.push(`Could not look at ${what}: ${error.message}`);
      return [];
    });
  const [[guard], ...found] = await Promise.all([
    orNote("the guards", guardsOf(subject)),
    policyClaims(subject, orNote),
    findClaims ? orNote("the ConditionalTTLs", findClaims(subject)) : [],
    ...SELF_EVIDENT.map((rule) => orNote(`the rule ${rule}`, commandClaims(subject, rule))),
  ]);
  const claims = found
    .flat()
    .map((claim): Claim => (host.reportOnly && claim.action ? { ...claim, action: "report" } : claim));
  const { group, kind } = resource;
  return {
    cluster: cluster.name,
    object: { group, kind, namespace, name },
    live: true,
    claims,
    guard,
    notes,
  };
}

async function policyClaims(subject: Explained, orNote: OrNote): Promise<Claim[]> {
  const { cluster, object, tenantAccount } = subject;
  const { namespace } = object.metadata;
  const catalog = await loadCatalog(cluster);
  const installed = POLICY_KINDS.filter(
    (resource) => resourceOf(catalog, resource) && (namespace || !resource.namespaced),
  );
  const lists = await Promise.all(
    installed.map((resource) => orNote(`the ${resource.plural}`, listAll(cluster, resource, { namespace }))),
  );
  const claims = lists.flat().map((stored) => {
    const by = refText({ kind: stored.kind, ...stored.metadata });
    const find = async (): Promise<Claim[]> => {
      const request = await requestOf(stored, tenantAccount);
      const { suspend, clusters, schedule, every, watch } = request.policy;
      const claim =
        suspend || (clusters?.length && !clusters.includes(cluster.name)) ? undefined : await claimOf(subject, request);
      if (!claim) return [];
      const runsOnce = claim.verdict === "takes" && !schedule && !every && !watch;
      return [{ by, ...claim, message: claim.message + (runsOnce ? "; it runs only when its spec changes" : "") }];
    };
    return orNote(by, find());
  });
  return (await Promise.all(claims)).flat();
}

function asked(policy: Omit<Policy, "name">): Parameters<typeof claimOf>[1] {
  return { policy: { name: policy.rule, ...policy }, requestedBy: "explain", requestedAt: Date.now() };
}

async function commandClaims(subject: Explained, rule: RuleName): Promise<Claim[]> {
  const claim = await claimOf(subject, asked({ rule }));
  return claim ? [{ by: `kubesweep ${rule}`, ...claim }] : [];
}

/** What would keep it from a run that swept up everything, naming no more than it must to search this kind at all. */
async function guardsOf(subject: Explained): Promise<NonNullable<Explanation["guard"]>[]> {
  const { resource } = subject;
  let claim =
    (await claimOf(subject, asked({ rule: "select" }))) ??
    (await claimOf(subject, asked({ rule: "select", kinds: [qualifiedKind(resource)] })));
  if (claim?.at) return [{ reason: "keep-marker", message: `marked to keep until ${claim.at}` }];
  if (claim?.verdict === "takes" && isConfig(resource)) claim = await claimOf(subject, asked({ rule: "unused" }));
  return claim?.verdict === "keeps" ? [{ reason: claim.reason, message: claim.message, liftedBy: claim.liftedBy }] : [];
}
