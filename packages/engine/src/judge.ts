import { groupOf, type KubeObject, NAMESPACES, sameKind } from "@kubesweep/kube";
import { matchesSelector, parseDuration, parseSelector } from "@kubesweep/policy";
import { type Garbage, type Inquiry, ownersOf, type RunContext, type Target, type Verdict } from "./context.ts";
import { guardObject } from "./guards/index.ts";
import { labelManagers } from "./managers.ts";
import type { Entry } from "./run/run.ts";
import { GapError } from "./scope/gaps.ts";
import { coversNamespace } from "./scope/namespaces.ts";
import { withoutSecrets } from "./secrets.ts";

/** A rule's verdict after the scope, the clock, `where` and the guards have had their say. */
export type Judgement = Verdict | (Omit<Garbage, "is"> & { is: "due"; dueAt: number });

const IN_METADATA_LIST = ["apiVersion", "kind", "metadata"];

/** Whether a verdict needs more of an object than its metadata. */
export function readsBody({ rule, where }: Inquiry): boolean {
  const fields = where?.fieldsRead("object") ?? [];
  return rule.readsBody === true || fields === "all" || fields.some((field) => !IN_METADATA_LIST.includes(field));
}

/** The one place where an object is judged: when it is marked, when it changes before its delete, and when watched. */
export async function judge(context: RunContext, target: Target, objects: KubeObject[]): Promise<Judgement[]> {
  const inScope = scopeFilter(context, target);
  const judgements = await Promise.all(
    objects.map((object) => (inScope(object) ? byRule(object, context, target) : undefined)),
  );
  await applyWhere(context, objects, judgements);
  return Promise.all(
    objects.map(async (object, index) => {
      const judgement = judgements[index];
      return (judgement?.is === "garbage" && (await guardObject(object, context, judgement))) || judgement;
    }),
  );
}

/** What a run would make of an object at a later time, if nothing changed until then. */
export async function judgeAt(
  time: number,
  context: RunContext,
  target: Target,
  object: KubeObject,
): Promise<Judgement> {
  return (await judge({ ...context, now: () => time }, target, [object]))[0];
}

/** The server has applied some of this already, but a server may ignore a selector and an object may change. */
function scopeFilter({ policy, scope }: RunContext, target: Target): (object: KubeObject) => boolean {
  const selector = target.selector === undefined ? undefined : parseSelector(target.selector);
  const isNamespace = sameKind(target.resource, NAMESPACES);
  return (object) => {
    const { name, labels } = object.metadata;
    const namespace = isNamespace ? name : object.metadata.namespace;
    return (
      (namespace === undefined || coversNamespace(policy, namespace)) &&
      (target.namespace === undefined || target.namespace === namespace) &&
      (selector === undefined || matchesSelector(selector, labels)) &&
      (scope.owner === undefined || ownersOf(object)?.includes(scope.owner.uid) === true) &&
      (target.names?.includes(name) ?? true)
    );
  };
}

async function byRule(object: KubeObject, context: RunContext, target: Target): Promise<Judgement> {
  let verdict: Verdict;
  try {
    verdict = await context.rule.judge(object, context, target);
  } catch (error) {
    if (!(error instanceof GapError)) throw error;
    return { is: "kept", reason: "undecided", message: error.message, gap: error.gap };
  }
  if (verdict?.is !== "garbage") return verdict;
  const olderThan = context.policy.olderThan ?? context.rule.olderThan;
  const since = verdict.since ?? Date.parse(object.metadata.creationTimestamp);
  const dueAt = Math.max(verdict.dueAt ?? 0, olderThan === undefined ? 0 : since + parseDuration(olderThan));
  if (Number.isNaN(dueAt)) return { is: "kept", reason: "undecided", message: "its age is unknown" };
  return dueAt <= context.now() ? verdict : { ...verdict, is: "due", dueAt };
}

async function applyWhere({ where, now }: RunContext, objects: KubeObject[], judgements: Judgement[]): Promise<void> {
  if (!where) return;
  const { Withheld } = await import("@kubesweep/cel");
  const time = new Date(now());
  const candidates = objects.flatMap((object, index) =>
    judgements[index]?.is === "garbage" ? [{ object, index }] : [],
  );
  const results = where.testEach(
    candidates.map(({ object }) => ({ object: withoutSecrets(object, (what) => new Withheld(what)), time })),
  );
  candidates.forEach(({ index }, position) => {
    const result = results[position];
    if (result instanceof Error) judgements[index] = { is: "kept", reason: "where-error", message: result.message };
    else if (result !== true) judgements[index] = undefined;
  });
}

/** An object's line in the run, if its judgement earns one. */
export function entryFor(
  object: KubeObject,
  judgement: Judgement,
  { scope, policy }: RunContext,
  target: number,
): Entry | undefined {
  if (judgement?.is !== "garbage" && judgement?.is !== "kept") return undefined;
  const { namespace, name, uid, resourceVersion, creationTimestamp } = object.metadata;
  const [garbage, kept] = judgement.is === "kept" ? [undefined, judgement] : [judgement, undefined];
  // One literal, not spreads: a run makes one of these for each object.
  return {
    group: groupOf(object.apiVersion),
    kind: object.kind,
    namespace,
    name,
    uid,
    resourceVersion,
    createdAt: creationTimestamp,
    target,
    outcome: kept ? "kept" : "planned",
    reason: judgement.reason,
    message: judgement.message,
    owners: ownersOf(object),
    liftedBy: kept?.liftedBy,
    gap: kept?.gap,
    force: garbage?.force,
    dueAt: garbage?.dueAt,
    managers: garbage && policy.rule === "prune" ? labelManagers(object, scope.targets[target]?.selector) : undefined,
  };
}
