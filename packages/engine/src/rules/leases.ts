import { NODES } from "@kubesweep/kube";
import { NODE_LEASE_NAMESPACE } from "@kubesweep/policy";
import type { Garbage, Rule } from "../context.ts";
import { lookUp } from "../scope/reads.ts";

const QUIET_MS = 5 * 60_000;

/** A node's Lease that Kubernetes will never collect, because it lost the reference to its Node. */
export const leases: Rule = {
  kinds: [{ group: "coordination.k8s.io", kind: "Lease" }],
  namespace: NODE_LEASE_NAMESPACE,
  readsBody: true,
  lifts: ["system-namespace"],
  skipsBackup: true,
  async judge({ metadata, spec }, context) {
    if (metadata.ownerReferences?.length) return undefined;
    const renewedAt = Date.parse((spec as { renewTime?: string } | undefined)?.renewTime ?? metadata.creationTimestamp);
    const orphaned: Garbage = { is: "garbage", reason: "orphaned", message: `its Node ${metadata.name} is gone` };
    // A Lease that is renewed, or whose Node is there, is looked at again: no event on it tells when that ends.
    if (context.now() < renewedAt + QUIET_MS) return { ...orphaned, dueAt: renewedAt + QUIET_MS };
    const node = await lookUp(context, NODES, { name: metadata.name });
    return node ? { ...orphaned, dueAt: context.now() + QUIET_MS } : orphaned;
  },
};
