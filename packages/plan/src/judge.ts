import { isNamespace, type Node, nodeOf } from "@kubesweep/graph";
import type { GroupKind, KubeObject } from "@kubesweep/kube";
import { parseDuration } from "@kubesweep/policy";
import { applies, type Context, type Criteria, type Garbage, type Verdict } from "./context.ts";
import { type Entry, withFate } from "./entry.ts";
import { GUARDS } from "./guards/index.ts";
import { hasLabels, labelSetters } from "./labels.ts";
import { coversNamespace } from "./namespaces.ts";

/** What a list asked the server for. */
export interface Selection {
  resource: GroupKind;
  namespace?: string;
  selector?: string;
  /** Where RBAC allows only some names. */
  names?: string[];
}

/** A candidate is planned or kept. One that is `due` becomes a candidate at that time. */
export type Judgement =
  { is: "candidate"; entry: Entry } | { is: "due"; dueAt: number } | { is: "wanted"; node: Node } | undefined;

/**
 * The half of the decision that needs one object at a time, and so streams: the scope, the rule, the clock, `where`, and
 * the guards that read no evidence. It runs when an object is listed, when it changes before its delete, and when watched.
 */
export function judge(objects: KubeObject[], selection: Selection, context: Context): Judgement[] {
  const inScope = scopeFilter(selection, context);
  const verdicts = objects.map((object) => (inScope(object) ? byRule(object, context, selection.selector) : undefined));
  applyWhere(objects, verdicts, context);
  const guards = GUARDS.filter((guard) => applies(guard, context));
  return objects.map((object, index): Judgement => {
    const verdict = verdicts[index];
    if (!verdict || verdict.is === "due") return verdict;
    const node = describe(object, context, selection.selector);
    if (verdict.is === "wanted") return { is: "wanted", node };
    if (verdict.is === "kept")
      return { is: "candidate", entry: withFate(node as Entry, { ...verdict, outcome: "kept" }) };
    const entry = planned(node, verdict);
    for (const guard of guards) {
      const objection = guard.keeps(entry, context);
      if (objection)
        return { is: "candidate", entry: withFate(entry, { ...objection, outcome: "kept", reason: guard.reason }) };
    }
    return { is: "candidate", entry };
  });
}

/** An object's node, with who gave it the selector's labels where the rule asks that. */
export function describe(object: KubeObject, { rule }: Criteria, selector: string | undefined): Node {
  const node = nodeOf(object);
  if (rule.followsDeploy && selector !== undefined && hasLabels(object, selector)) {
    node.labelledBy = labelSetters(object, selector).map(({ manager = "" }) => manager);
  }
  return node;
}

/** In place, not by spreading: a run makes one of these for each object. */
function planned(node: Node, { reason, message, dueAt, force, isAuthorsWish }: Garbage): Entry {
  const entry = node as Entry;
  entry.outcome = "planned";
  entry.reason = reason;
  entry.message = message;
  if (dueAt) entry.dueAt = dueAt;
  if (force) entry.force = force;
  if (isAuthorsWish) entry.isAuthorsWish = isAuthorsWish;
  return entry;
}

/** The server has applied some of this already, but a server may ignore a selector and an object may change. */
function scopeFilter(selection: Selection, { policy, scope }: Context): (object: KubeObject) => boolean {
  const areNamespaces = isNamespace(selection.resource);
  return (object) => {
    const { name, ownerReferences } = object.metadata;
    const namespace = areNamespaces ? name : object.metadata.namespace;
    return (
      (namespace === undefined || coversNamespace(policy, namespace)) &&
      (selection.namespace === undefined || selection.namespace === namespace) &&
      (selection.selector === undefined || hasLabels(object, selection.selector)) &&
      (scope.owner === undefined || ownerReferences?.some(({ uid }) => uid === scope.owner?.uid) === true) &&
      (selection.names?.includes(name) ?? true)
    );
  };
}

type Timed = Verdict | { is: "due"; dueAt: number };

function byRule(object: KubeObject, context: Context, selector: string | undefined): Timed {
  const verdict = context.rule.judge(object, context, selector);
  if (verdict?.is !== "garbage") return verdict;
  const olderThan = context.policy.olderThan ?? context.rule.olderThan;
  const since = verdict.since ?? Date.parse(object.metadata.creationTimestamp);
  const dueAt = Math.max(verdict.dueAt ?? 0, olderThan === undefined ? 0 : since + parseDuration(olderThan));
  if (Number.isNaN(dueAt)) return { is: "kept", reason: "undecided", message: "its age is unknown" };
  return dueAt <= context.now ? verdict : { is: "due", dueAt };
}

function applyWhere(objects: KubeObject[], verdicts: Timed[], { where, now }: Context): void {
  if (!where) return;
  const indexes = verdicts.flatMap((verdict, index) => (verdict?.is === "garbage" ? index : []));
  const results = where.test(
    indexes.map((index) => objects[index] as KubeObject),
    now,
  );
  indexes.forEach((index, position) => {
    const result = results[position];
    if (result instanceof Error) verdicts[index] = { is: "kept", reason: "where-error", message: result.message };
    else if (result !== true) verdicts[index] = undefined;
  });
}
