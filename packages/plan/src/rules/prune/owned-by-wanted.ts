import { type Address, type Node, refText } from "@kubesweep/graph";
import { byIncluding, type GraphGuard } from "../../context.ts";
import type { Objection } from "../../entry.ts";

const lift = byIncluding("controlled");

/** What a wanted object owns, at any depth, is that object's affair. A policy with an `owner` is about just such objects. */
export const ownedByWanted: GraphGuard = {
  reason: "controlled",
  include: "controlled",
  keeps(plan, { wanted, scope }) {
    const { graph, planned } = plan;
    const kept = new Map<Node, Objection>();
    const isWanted = (node: Node): boolean => plan.reasonOf(node) === "wanted" || wanted.matching(node).length > 0;
    // A wanted object that is out of scope and has no edges of its own is known only by the references to it.
    const wantedOwnerOf = ({ namespace, owners }: Node): Address | undefined =>
      owners?.map((owner) => ({ ...owner, namespace })).find((owner) => wanted.matching(owner).length > 0);
    const reached = new Map<Node, Address>();
    for (const node of scope.owner ? [] : graph.nodes()) {
      const top = graph.dependentsOf(node).length > 0 && (isWanted(node) ? node : wantedOwnerOf(node));
      if (top) reached.set(node, top);
    }
    for (const [node, top] of reached) {
      if (planned.has(node)) kept.set(node, { message: `belongs to ${refText(top)}, which is in the manifest`, lift });
      for (const { dependent, by } of graph.dependentsOf(node))
        if (by !== "contains" && !reached.has(dependent)) reached.set(dependent, top);
    }
    return kept;
  },
};
