import { isDeepStrictEqual } from "node:util";
import { distinctGaps, type EvidenceRequest, type Gap, type Graph, type Node } from "@kubesweep/graph";
import { plural } from "@kubesweep/policy";
import { type Changes, cascadedEntry, uncascaded } from "./cascaded.ts";
import { consequencesOf } from "./consequences.ts";
import { applies, type Context, type Criteria, type GraphGuard, heedsDeployers, type Limit } from "./context.ts";
import { type Entry, earliest, type Fate, hasGone, rootsOf, withFate } from "./entry.ts";
import { staysInUse } from "./guards/in-use.ts";
import { GRAPH_GUARDS } from "./guards/index.ts";
import { notesOn } from "./notes.ts";
import { depthsIn } from "./order.ts";
import { Plan } from "./plan.ts";
import { isVisible } from "./wording.ts";

export interface Decision extends Changes {
  /** Every entry as it now stands. */
  entries: Entry[];
  /** How many are still to be deleted directly. */
  planned: number;
  limit?: Limit;
  gaps: Gap[];
  notes: string[];
  /** When a guard next lets go of something. */
  nextDue?: number;
}

/** What must be in the graph for `decide` to judge these entries. */
export function evidenceFor(entries: Entry[], criteria: Criteria, found: Node[] = []): EvidenceRequest {
  // Until something has gone, only the evidence says what cascades: a dependent may have been released since.
  const isUntouched = !entries.some(hasGone);
  return {
    known: found.concat(isUntouched ? entries.filter((entry) => uncascaded(entry)) : entries),
    isUntouched,
    asksEveryone: criteria.rule.isAboutUse === true,
    roots: entries.filter(({ outcome }) => outcome === "planned"),
    dependents: entries.filter(({ outcome }) => outcome === "cascaded"),
    staysInUse: (root) => staysInUse(root as Entry, criteria),
    heedsDeployers: heedsDeployers(criteria),
    orphans: criteria.policy.cascade === "orphan",
    kinds: criteria.rule.evidence,
  };
}

/**
 * The one decision: of the entries that `judge` planned, which go, and what goes with them. It does no I/O. It only ever
 * shrinks the direct deletes, so it may be made again at any point of a sweep, over what has become of the entries.
 */
export function decide(graph: Graph, entries: Entry[], context: Context): Decision {
  const plan = new Plan(graph, entries, context.policy.cascade === "orphan");
  applyGuards(plan, context);
  const result = entriesOf(plan, entries, context);
  const kept = result.entries.filter(({ outcome }) => outcome === "kept");
  const gaps = distinctGaps(kept.flatMap(({ gap }) => gap ?? []));
  return {
    ...result,
    planned: plan.planned.size,
    limit: overMaxDeletes(plan.planned.size, context) ?? context.rule.limit?.(plan, context),
    gaps,
    notes: notesOn(plan, gaps),
    nextDue: kept.map(({ until }) => until).reduce(earliest, undefined),
  };
}

/** Keeping one object can keep another, so the guards start over whenever one of them has kept something. */
function applyGuards(plan: Plan, context: Context): void {
  const guards = [...(context.rule.guards ?? []), ...GRAPH_GUARDS].filter((guard) => applies(guard, context));
  const keepsAny = (guard: GraphGuard): boolean => {
    const objections = [...guard.keeps(plan, context)];
    for (const [node, objection] of objections)
      plan.keep(node, { reason: guard.reason, ...objection, outcome: "kept" });
    return objections.length > 0;
  };
  while (plan.planned.size > 0 && guards.some(keepsAny));
}

function entriesOf(plan: Plan, before: Entry[], context: Context): Changes & { entries: Entry[] } {
  const { graph, cascade, planned } = plan;
  const consequences = consequencesOf(plan, context);
  const depths = depthsIn(plan);
  const result = { entries: [] as Entry[], changed: [] as Entry[], dropped: [] as string[] };

  function next(node: Node, entry: Entry): Entry | undefined {
    if (planned.has(node)) {
      const details = { consequences: consequences.get(node), depth: depths.get(node) };
      return details.consequences === entry.consequences && details.depth === entry.depth
        ? entry
        : { ...entry, ...details };
    }
    const objection: Fate | undefined = plan.kept.get(node);
    const own = objection ? withFate(entry, objection) : uncascaded(entry);
    const roots = cascade.dependents.get(node);
    if (!roots) return own;
    const isAsBefore =
      entry.resourceVersion === node.resourceVersion &&
      isDeepStrictEqual(
        rootsOf(entry),
        roots.map(({ uid }) => uid),
      );
    return isAsBefore ? entry : cascadedEntry(node, roots, own);
  }

  for (const entry of before) {
    const node = graph.get(entry.uid);
    const after = node && next(node, entry);
    if (after) result.entries.push(after);
    else result.dropped.push(entry.uid);
    if (after && after !== entry) result.changed.push(after);
  }
  for (const [node, roots] of cascade.dependents) {
    if (plan.entryOf(node) || !isVisible(node, context)) continue;
    const entry = cascadedEntry(node, roots, undefined);
    result.entries.push(entry);
    result.changed.push(entry);
  }
  return result;
}

function overMaxDeletes(planned: number, { policy: { maxDeletes }, spent = 0 }: Context): Limit | undefined {
  if (maxDeletes === undefined || planned + spent <= maxDeletes) return undefined;
  const earlier = spent > 0 ? `, after ${spent} in the last hour` : "";
  return {
    reason: "max-deletes",
    message: `The plan deletes ${plural(planned, "object")}${earlier}, which is over --max-deletes ${maxDeletes}.`,
  };
}
