import { isNamespace, type Node, profileOf } from "@kubesweep/graph";
import { sameKind } from "@kubesweep/kube";
import type { Context, GraphGuard } from "../context.ts";
import type { Objection } from "../entry.ts";
import type { Plan } from "../plan.ts";
import { isVisible, nameOf } from "../wording.ts";
import { worthsUnder } from "./worth-keeping.ts";

/** Its delete would take, at any depth, something that must stay. */
export const holdsKept: GraphGuard = {
  reason: "holds-kept",
  keeps(plan, context) {
    // One surviving owner is enough for an object that has several. So those are left until nothing else keeps any.
    const kept = new Map([...containersOfWanted(plan, context), ...holders(plan, context, false)]);
    return kept.size > 0 ? kept : holders(plan, context, true);
  },
};

/** Climbs from each object that must stay through all that it would go with. */
function holders(plan: Plan, context: Context, climbsSharedOwners: boolean): Map<Node, Objection> {
  const { graph, cascade, planned } = plan;
  const kept = new Map<Node, Objection>();
  for (const worth of worthsUnder(context)) {
    const climbed = new Set<Node>();
    for (const dependent of cascade.dependents.keys()) {
      const objection = worth.of(dependent, plan, context);
      if (!objection) continue;
      const why = isVisible(dependent, context) ? objection.message : "must stay";
      const message = `would take ${nameOf(dependent, context)}, which ${why}`;
      const path = [dependent];
      for (const node of path) {
        const ways = graph.ownersOf(node).filter((way) => cascade.follows(way) && !worth.isWaivedBy?.(way, context));
        const isShared = ways.filter(({ by }) => by === "reference").length > 1;
        for (const { owner, by } of ways) {
          if (climbed.has(owner) || (by === "reference" && isShared && !climbsSharedOwners)) continue;
          climbed.add(owner);
          path.push(owner);
          const lift = (by === "contains" && worth.liftForContainers) || objection.lift;
          if (planned.has(owner) && !kept.has(owner)) kept.set(owner, { ...objection, message, lift });
        }
      }
    }
  }
  return kept;
}

/** The manifest's objects need their Namespace and their CRD, even if they have not been applied yet. */
function* containersOfWanted({ planned, graph }: Plan, { wanted }: Context): Generator<[Node, Objection]> {
  for (const node of wanted.all.length > 0 ? planned : []) {
    const defined = profileOf(node).contains === "kind" && graph.definedBy(node);
    if (isNamespace(node) && wanted.namespaces.has(node.name))
      yield [node, { message: "the manifest has objects in it" }];
    else if (defined && wanted.all.some((kind) => sameKind(defined, kind))) {
      yield [node, { message: "the manifest has objects of its kind" }];
    }
  }
}
