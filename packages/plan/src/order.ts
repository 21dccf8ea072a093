import { type Node, profileOf, SWEEP_ORDER } from "@kubesweep/graph";
import type { Entry } from "./entry.ts";
import type { Plan } from "./plan.ts";

/** Each wave costs a pass over the plan, and objects may need each other in a circle. */
const DEEPEST = 4;

function orderOf(node: Node): number {
  return SWEEP_ORDER.indexOf(profileOf(node).sweepOrder ?? "first");
}

/** A planned object goes after those that need it, so that it can still be kept if their deletes fail. */
export function depthsIn({ graph, cascade, planned }: Plan): Map<Node, number> {
  const pairs: [user: Node, needed: Node][] = [];
  for (const node of cascade.roots.size > 1 ? [...planned, ...cascade.dependents.keys()] : []) {
    for (const { from } of graph.linksTo(node, "needs")) {
      const [user, needed] = [from, node].map((end) => cascade.rootsOf(end)[0]) as [Node, Node];
      // Rights go all at once: the first of them to go may be the right to delete the rest.
      const isOrdered = orderOf(user) === orderOf(needed) && profileOf(user).sweepOrder !== "rights";
      if (user !== needed && planned.has(user) && planned.has(needed) && isOrdered) pairs.push([user, needed]);
    }
  }
  const depths = new Map<Node, number>();
  for (let depth = 0; depth < DEEPEST; depth++) {
    for (const [user, needed] of pairs) if ((depths.get(user) ?? 0) >= depth) depths.set(needed, depth + 1);
  }
  return depths;
}

/** The planned entries that are to be deleted next. */
export function nextWave(entries: Entry[]): Entry[] {
  const planned = entries.filter(({ outcome }) => outcome === "planned");
  const waveOf = (entry: Entry): number => orderOf(entry) * (DEEPEST + 1) + (entry.depth ?? 0);
  const first = planned.reduce((lowest, entry) => Math.min(lowest, waveOf(entry)), Number.POSITIVE_INFINITY);
  return planned.filter((entry) => waveOf(entry) === first);
}
