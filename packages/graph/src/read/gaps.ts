import {
  ApiError,
  type Cluster,
  type GroupKind,
  hasCode,
  loadCatalog,
  qualifiedKind,
  resourceOf,
} from "@kubesweep/kube";
import type { Gap } from "../ref.ts";

/** The gap that a failed request leaves. Any other error is thrown on. */
export function gapFrom(error: unknown, { group, kind }: GroupKind): Gap {
  if (!(error instanceof ApiError)) throw error;
  const message = `could not read ${qualifiedKind({ group, kind })}: ${error.message}`;
  return { group, kind, reason: error.code === 403 ? "forbidden" : "unavailable", message };
}

export function brokenGroupGap(group: string): Gap {
  const message = `the API group ${group} does not answer; see \`kubectl get apiservices\``;
  return { group, kind: "", reason: "unavailable", message };
}

export function forbiddenGap(cluster: Cluster, verbs: string, { group, kind }: GroupKind, namespace?: string): Gap {
  const where = namespace ? ` in ${namespace}` : "";
  const message = `may not ${verbs} ${qualifiedKind({ group, kind })}${where}${grantAdvice(cluster)}`;
  return { group, kind, reason: "forbidden", message };
}

/** For a tenant: how to give its ServiceAccount the rights that it lacks. A sentence to append, or nothing. */
export function grantAdvice({ impersonated }: Cluster): string {
  const [, namespace, name] = /^system:serviceaccount:([^:]+):([^:]+)$/.exec(impersonated ?? "") ?? [];
  if (!name) return "";
  const command = `kubectl create rolebinding ${name} -n ${namespace} --serviceaccount=${namespace}:${name}`;
  return `. Grant it with a role that covers the kind: ${command} --clusterrole=edit`;
}

/** One line for each kind and reason, however many namespaces or objects met it. */
export function distinctGaps(gaps: Gap[]): Gap[] {
  return [...new Map(gaps.toReversed().map((gap) => [`${qualifiedKind(gap)}/${gap.reason}`, gap])).values()].reverse();
}

/** The gap that a failed list leaves, unless its kind has left the cluster since discovery and taken its objects along. */
export async function listGap(cluster: Cluster, kind: GroupKind, error: unknown): Promise<Gap | undefined> {
  const catalog = hasCode(error, 404) ? await loadCatalog(cluster, { fresh: true }) : undefined;
  const wasUninstalled = catalog && !resourceOf(catalog, kind) && !catalog.brokenGroups.includes(kind.group);
  return wasUninstalled ? undefined : gapFrom(error, kind);
}
