import { isNamespace, type Link, type Node } from "@kubesweep/graph";
import { applies, byIncluding, type Criteria, type GraphGuard, type Guard } from "../context.ts";
import type { Entry, Objection } from "../entry.ts";
import { isHistory } from "../plan.ts";
import { usedBy } from "../wording.ts";

const IN_USE = { reason: "in-use", include: "in-use" } as const;

/** Whether a planned object stays if a survivor needs it. */
export function staysInUse(entry: Entry | undefined, criteria: Criteria): boolean {
  return applies(IN_USE, criteria) && !entry?.isAuthorsWish;
}

export function liftOfUse({ rule }: Criteria): Objection["lift"] {
  return rule.isAboutUse ? undefined : byIncluding("in-use");
}

/** What is read by a label or a fixed name, so that no edge shows its use. */
export const essential: Guard = {
  ...IN_USE,
  keeps({ readBy, isEssential, isAuthorsWish }, context) {
    const isUsed = readBy && (isEssential || context.rule.isAboutUse) && !isAuthorsWish;
    return isUsed ? { message: `read by ${readBy}`, lift: liftOfUse(context) } : undefined;
  },
};

/** What a survivor needs. */
export const inUse: GraphGuard = {
  ...IN_USE,
  keeps(plan, context) {
    const { graph, planned, cascade } = plan;
    const { infers } = context.rule;
    const kept = new Map<Node, Objection>();
    const keep = (node: Node, users: Link[]): void => {
      if (users.length === 0 || kept.has(node) || isNamespace(node) || !staysInUse(plan.entryOf(node), context)) return;
      kept.set(node, { message: usedBy(users, context), lift: liftOfUse(context) });
    };
    for (const node of planned) keep(node, plan.usersOf(node, infers));
    // What was just kept is a survivor too. Following that here saves a round of the decision for each link of a chain.
    for (const node of kept.keys()) {
      if (
        (isHistory(node) && !infers) ||
        node.boundTo ||
        graph.ownersOf(node).some((dependency) => cascade.follows(dependency))
      )
        continue;
      for (const link of graph.linksFrom(node, "needs")) if (planned.has(link.to)) keep(link.to, [link]);
    }
    return kept;
  },
};
