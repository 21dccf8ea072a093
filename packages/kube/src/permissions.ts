import type { V1ResourceRule, V1SelfSubjectAccessReview, V1SelfSubjectRulesReview } from "@kubernetes/client-node";
import type { Cluster } from "./cluster.ts";
import type { Resource } from "./object.ts";

/** True for every object, or else the names that are allowed: none when the verb is forbidden. */
export type Grant = true | string[];

const REVIEWS = "/apis/authorization.k8s.io/v1";

/**
 * What this identity may do to a kind in a namespace, or across the cluster when `namespace` is undefined. One rules
 * review answers for a whole namespace; access reviews fill in where the authorizer can't list its rules.
 */
export async function grantFor(
  cluster: Cluster,
  verb: string,
  resource: Resource,
  namespace?: string,
  { rulesOnly = false }: { rulesOnly?: boolean } = {},
): Promise<Grant> {
  const { resourceRules, incomplete } = await reviewRules(cluster, namespace);
  const matching = (resourceRules ?? []).filter((rule) => covers(rule, verb, resource));
  if (matching.some((rule) => !rule.resourceNames?.length)) return true;
  if (incomplete && !rulesOnly && (await reviewAccess(cluster, verb, resource, namespace))) return true;
  return [...new Set(matching.flatMap((rule) => rule.resourceNames ?? []))];
}

/** After a denial, so that a grant made since is seen at once. */
export function forgetGrants(cluster: Cluster): void {
  cluster.forget(cacheName(cluster, ""));
}

function cacheName({ impersonated = "" }: Cluster, question: string): string {
  return `grants/${impersonated}/${question}`;
}

function covers(rule: V1ResourceRule, verb: string, { group, plural }: Resource): boolean {
  const has = (values: string[] | undefined, value: string): boolean =>
    values !== undefined && (values.includes("*") || values.includes(value));
  return has(rule.verbs, verb) && has(rule.apiGroups, group) && has(rule.resources, plural);
}

function reviewRules(cluster: Cluster, namespace = "*"): Promise<NonNullable<V1SelfSubjectRulesReview["status"]>> {
  // The review rejects an empty namespace. No RoleBinding lives in "*", which leaves the cluster-wide grants.
  return cluster.cached(cacheName(cluster, namespace), async () => {
    const { value } = await cluster.request<V1SelfSubjectRulesReview>({
      method: "POST",
      path: `${REVIEWS}/selfsubjectrulesreviews`,
      body: { spec: { namespace } },
    });
    return value.status ?? { incomplete: true, resourceRules: [], nonResourceRules: [] };
  });
}

function reviewAccess(cluster: Cluster, verb: string, resource: Resource, namespace?: string): Promise<boolean> {
  const resourceAttributes = { verb, group: resource.group, resource: resource.plural, namespace };
  return cluster.cached(cacheName(cluster, JSON.stringify(resourceAttributes)), async () => {
    const { value } = await cluster.request<V1SelfSubjectAccessReview>({
      method: "POST",
      path: `${REVIEWS}/selfsubjectaccessreviews`,
      body: { spec: { resourceAttributes } },
    });
    return value.status?.allowed === true;
  });
}
