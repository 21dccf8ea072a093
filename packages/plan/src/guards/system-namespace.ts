import { isNamespace } from "@kubesweep/graph";
import type { Guard } from "../context.ts";

const SYSTEM = new Set(["kube-system", "kube-public", "kube-node-lease"]);

export function isSystemNamespace(name: string, ownNamespace: string | undefined): boolean {
  return SYSTEM.has(name) || name === ownNamespace;
}

/** What the cluster, or kubesweep itself, runs on. */
export const systemNamespace: Guard = {
  reason: "system-namespace",
  keeps(candidate, { policy, rule, wanted, ownNamespace }) {
    const { namespace, name } = candidate;
    if (isNamespace(candidate)) {
      return isSystemNamespace(name, ownNamespace) || name === "default"
        ? { message: "a system namespace" }
        : undefined;
    }
    if (namespace === undefined || rule.entersSystemNamespaces || !isSystemNamespace(namespace, ownNamespace))
      return undefined;
    if (policy.directive || policy.namespaces?.includes(namespace) || wanted.namespaces.has(namespace))
      return undefined;
    return { message: `in the system namespace ${namespace}`, lift: { field: "namespaces", values: [namespace] } };
  },
};
