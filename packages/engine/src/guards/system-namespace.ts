import type { Guard } from "../context.ts";

const SYSTEM = new Set(["kube-system", "kube-public", "kube-node-lease"]);

export function isSystemNamespace(name: string, ownNamespace: string | undefined): boolean {
  return SYSTEM.has(name) || name === ownNamespace;
}

/** What the cluster, or kubesweep itself, runs on. */
export const systemNamespace: Guard = {
  reason: "system-namespace",
  keeps({ apiVersion, kind, metadata: { namespace, name } }, { policy, wanted, ownNamespace }) {
    const isSystem = (candidate: string): boolean => isSystemNamespace(candidate, ownNamespace);
    if (apiVersion === "v1" && kind === "Namespace") {
      return isSystem(name) || name === "default" ? { message: "a system namespace" } : undefined;
    }
    if (namespace === undefined || !isSystem(namespace)) return undefined;
    if (policy.directive || policy.namespaces?.includes(namespace) || wanted.namespaces.has(namespace))
      return undefined;
    return { message: `in the system namespace ${namespace}`, liftedBy: `-n ${namespace}` };
  },
};
