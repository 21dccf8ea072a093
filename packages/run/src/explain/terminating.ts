import { isNamespace, type Node, nodeOf, profileOf, readEvidence, refOf, refText } from "@kubesweep/graph";
import { someOf } from "@kubesweep/policy";
import type { Explanation } from "../model/answers.ts";
import type { Explained } from "./forecast.ts";

/** Whether an object, or its Namespace, is being deleted already, and what that waits for. */
export async function terminationOf({
  cluster,
  object,
  lineage,
  askedAt,
}: Explained): Promise<Explanation["terminating"]> {
  const { deletionTimestamp: since, finalizers = [], namespace } = object.metadata;
  if (!since) {
    const home = lineage.find((member) => isNamespace(refOf(member)) && member.metadata.name === namespace)?.metadata;
    return home?.deletionTimestamp
      ? { since: home.deletionTimestamp, message: `it goes with Namespace/${namespace}` }
      : undefined;
  }
  const root = nodeOf(object);
  const request = {
    known: [root],
    roots: [root],
    dependents: [],
    staysInUse: () => true,
    heedsDeployers: false,
    orphans: false,
    asksEveryone: false,
    isUntouched: true,
  };
  const { graph } = await readEvidence({ own: cluster, cluster }, request, { notBefore: askedAt, kindsNotBefore: 0 });
  const node = graph.get(root.uid) as Node;
  const held = graph.dependentsOf(node).flatMap(({ dependent }) => (dependent.terminating?.length ? dependent : []));
  // Kubernetes' own finalizers of this form wait until nothing uses the object.
  const users = finalizers.some((name) => name.endsWith("-protection")) ? graph.linksTo(node, "needs") : [];
  const blockers = [
    finalizers.length > 0 && `it waits for the finalizer ${finalizers.join(", ")}`,
    users.length > 0 && `it is used by ${someOf(users.map(({ from }) => refText(from)).sort())}`,
    held.length > 0 &&
      `it waits for ${someOf(held.map((each) => `${refText(each)} (finalizer ${each.terminating?.join(", ")})`).sort())}`,
    ...(profileOf(root).blockers?.(object) ?? []),
  ];
  return { since, message: blockers.filter(Boolean).join("; ") || "it waits for Kubernetes to finish" };
}
