import { gibText, isClaim, isNamespace, isVolume, type Node, profileOf } from "@kubesweep/graph";
import { plural, someOf } from "@kubesweep/policy";
import type { Context } from "./context.ts";
import type { Plan } from "./plan.ts";
import { isVisible, nameOf } from "./wording.ts";

const KINDS_SPELT_OUT = 4;

/** What each planned object's delete does to others, for its row. Most have nothing to say. */
export function consequencesOf(plan: Plan, context: Context): Map<Node, string> {
  const taken = new Map<Node, Node[]>();
  for (const root of plan.planned) if (isClaim(root)) taken.set(root, []);
  for (const [dependent, [root]] of plan.cascade.dependents) {
    const others = taken.get(root as Node);
    if (others) others.push(dependent);
    else taken.set(root as Node, [dependent]);
  }
  const texts = [...taken].map(([root, dependents]): [Node, string] => {
    const loss = [takes(root, dependents, context), destroys([root, ...dependents], plan)]
      .filter(Boolean)
      .join(", and ");
    return [root, [loss, ...(isNamespace(root) ? beyondNamespace(dependents, plan, context) : [])].join("; ")];
  });
  return new Map(texts);
}

function takes(root: Node, dependents: Node[], context: Context): string | false {
  const counts = new Map<string, number>();
  for (const node of dependents) {
    const kind = isVisible(node, context) ? node.kind : "other object";
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
  }
  if (profileOf(root).contains || counts.size > KINDS_SPELT_OUT) return `takes ${plural(dependents.length, "object")}`;
  return counts.size > 0 && `takes ${[...counts].map(([kind, count]) => plural(count, kind)).join(", ")}`;
}

/** A claim's data is lost unless its volume is known to be retained. */
function destroys(going: Node[], { graph, cascade }: Plan): string | false {
  const sizes = going.filter(isClaim).flatMap((claim) => {
    const volume = graph.linksFrom(claim, "needs").find(({ to }) => isVolume(to))?.to;
    return volume && !cascade.has(volume) ? [] : (volume?.storageBytes ?? claim.storageBytes ?? 0);
  });
  const bytes = sizes.reduce((sum, size) => sum + size, 0);
  return sizes.length > 0 && `destroys ${plural(sizes.length, "volume")}${bytes > 0 ? ` (${gibText(bytes)})` : ""}`;
}

/** Needs from outside don't keep a Namespace, and its delete does not uninstall its releases. */
function beyondNamespace(contents: Node[], plan: Plan, context: Context): string[] {
  const named = (nodes: Node[]): string => someOf([...new Set(nodes.map((node) => nameOf(node, context)))].sort());
  const users = contents.flatMap((node) =>
    plan.usersOf(node, false).flatMap(({ from }) => (plan.cascade.has(from) ? [] : from)),
  );
  const left = contents.flatMap((node) =>
    plan.graph.linksFrom(node, "declares").flatMap(({ to }) => (to.namespace || plan.cascade.has(to) ? [] : to)),
  );
  return [
    users.length > 0 && `needed from outside by ${named(users)}`,
    left.length > 0 && `its releases leave ${named(left)}`,
  ].filter((text) => text !== false);
}
