import { deployerText, type Link, type Node, refText } from "@kubesweep/graph";
import type { Criteria } from "./context.ts";

export function isVisible({ namespace }: Node, { visibleIn }: Criteria): boolean {
  return visibleIn === undefined || namespace === visibleIn;
}

/** For a message. A tenant learns no name from outside its namespace. */
export function nameOf(node: Node, criteria: Criteria): string {
  return isVisible(node, criteria) ? refText(node) : "an object outside this namespace";
}

/** For the node in which a deployer says what it declares. */
export function deployerOf(record: Node, criteria: Criteria): string {
  return record.recordOf && isVisible(record, criteria) ? deployerText(record.recordOf) : "a deployer";
}

/** Names one of the users, the same each time: a workload before the pods and revisions that it makes. */
export function usedBy(users: Link[], criteria: Criteria): string {
  const rank = ({ from }: Link): string => `${+!isVisible(from, criteria)}${+Boolean(from.owners)}${refText(from)}`;
  const { from, edge } = users.reduce((best, user) => (rank(user) < rank(best) ? user : best));
  return `used by ${nameOf(from, criteria)}${isVisible(from, criteria) ? `, in ${edge.field}` : ""}`;
}

/** A clause to append, or nothing. */
export function waitsFor(finalizers: string[] | undefined): string {
  return finalizers?.length ? `; waits for the finalizer ${finalizers.join(", ")}` : "";
}
