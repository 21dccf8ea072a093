import type { Garbage, Rule } from "../context.ts";

const QUIET_MS = 5 * 60_000;

/** A node's Lease that Kubernetes will never collect, because it lost the reference to its Node. */
export const leases: Rule = {
  isSelfEvident: true,
  readsBody: true,
  lifts: ["in-use"],
  evidence: [],
  skipsBackup: true,
  judge({ metadata, spec }, { now, lookUps }) {
    if (metadata.ownerReferences?.length) return undefined;
    const renewedAt = Date.parse((spec as { renewTime?: string } | undefined)?.renewTime ?? metadata.creationTimestamp);
    const orphaned: Garbage = { is: "garbage", reason: "orphaned", message: `its Node ${metadata.name} is gone` };
    // A Lease that is renewed, or whose Node is there, is looked at again: no event on it tells when that ends.
    if (now < renewedAt + QUIET_MS) return { ...orphaned, dueAt: renewedAt + QUIET_MS };
    const { node, gap } = lookUps.ask({ group: "", kind: "Node", name: metadata.name });
    if (gap) return { is: "kept", reason: "undecided", message: gap.message, gap };
    return node ? { ...orphaned, dueAt: now + QUIET_MS } : orphaned;
  },
};
