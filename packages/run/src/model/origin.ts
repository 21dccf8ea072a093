import type { KubeObject } from "@kubesweep/kube";
import { declarationOf, InputError, parsePolicy } from "@kubesweep/policy";
import type { RunRequest } from "./run.ts";

/** Whom a namespaced custom resource reads and deletes as, so that its author gains no rights. */
export function tenantOf(
  { metadata: { namespace } }: KubeObject,
  serviceAccount: string | undefined,
): string | undefined {
  return namespace && serviceAccount ? `system:serviceaccount:${namespace}:${serviceAccount}` : undefined;
}

/** What every run of a custom resource has in common. */
export function onBehalfOf(object: KubeObject, tenantAccount: string | undefined): Omit<RunRequest, "id" | "policy"> {
  const { kind } = object;
  const { namespace, name, uid, generation = 0 } = object.metadata;
  return {
    requestedBy: [kind, namespace, name].filter(Boolean).join("/"),
    requestedAt: Date.now(),
    as: tenantOf(object, tenantAccount),
    origin: { kind, namespace, name, uid, generation },
  };
}

/** A run of a SweepPolicy or ClusterSweepPolicy that lives in a cluster. Throws an InputError if it is not valid. */
export async function requestOf(object: KubeObject, tenantAccount?: string): Promise<Omit<RunRequest, "id">> {
  const policy = await parsePolicy(object);
  const { notStoredBecause } = declarationOf(policy.rule);
  if (notStoredBecause)
    throw new InputError(`${policy.rule} can't be stored in a cluster, because ${notStoredBecause}.`);
  return { ...onBehalfOf(object, tenantAccount), policy: { ...policy, action: policy.action ?? "report" } };
}
