import type { RuleDeclaration } from "./declaration.ts";

const NODE_LEASES = "kube-node-lease";

export const leases: RuleDeclaration = {
  kinds: [{ group: "coordination.k8s.io", kind: "Lease" }],
  namespace: NODE_LEASES,
  entersSystemNamespaces: true,
  lacks: ({ namespaces }) =>
    namespaces !== undefined && !namespaces.includes(NODE_LEASES) && `to search ${NODE_LEASES}`,
};
