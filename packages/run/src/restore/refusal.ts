import { grantAdvice, refusalText } from "@kubesweep/graph";
import type { ApiError, Cluster, GroupKind } from "@kubesweep/kube";

const ESCALATION = /attempting to grant RBAC permissions|must have cluster-admin/;

export function isDenial({ code, message }: ApiError): boolean {
  return code === 403 && (/ cannot (create|patch|get) /.test(message) || ESCALATION.test(message));
}

/** Why the server refused to create an object again, and for a missing right, how to grant it. */
export function restoreRefusal(cluster: Cluster, kind: GroupKind, error: ApiError): string {
  if (error.code === 404 && !error.status?.details?.name)
    return "the cluster does not serve its kind; restore or install its CRD first";
  const text = refusalText(kind, error);
  if (!isDenial(error)) return text;
  const value = ESCALATION.test(error.message) ? "rbac.restoreRoles" : "rbac.restore";
  return text + (grantAdvice(cluster) || `. The chart's workers get that right from ${value}=true`);
}
