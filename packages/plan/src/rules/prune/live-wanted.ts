import type { Gap, Node } from "@kubesweep/graph";
import type { Context } from "../../context.ts";
import { literalNamespaces } from "../../namespaces.ts";
import type { Plan } from "../../plan.ts";

export interface LiveWanted {
  nodes: Node[];
  /** Set if one that was looked for could not be read. */
  gap?: Gap;
}

const SAMPLE = 20;
const known = new WeakMap<Plan, LiveWanted>();

/** The wanted objects that live. The scope, or a gap, may have hidden them, so some that were not found are looked up. */
export function liveWanted(plan: Plan, { wanted, found = [], policy, lookUps }: Context): LiveWanted {
  const remembered = known.get(plan);
  if (remembered) return remembered;
  const [anyPlanned] = plan.planned;
  const searched = literalNamespaces(policy.namespaces)[0] ?? anyPlanned?.namespace;
  const addresses = wanted.missingFrom(found).flatMap(({ group, kind, name, namespace = searched }) => {
    const resource = plan.graph.resourceOf({ group, kind });
    if (!resource || name === undefined || (resource.namespaced && !namespace)) return [];
    return { group, kind, name, namespace: resource.namespaced ? namespace : undefined };
  });
  const answers = addresses.slice(0, SAMPLE).map((address) => lookUps.ask(address));
  const live = {
    nodes: found.concat(answers.flatMap(({ node }) => node ?? [])),
    gap: answers.find(({ gap }) => gap)?.gap,
  };
  known.set(plan, live);
  return live;
}
