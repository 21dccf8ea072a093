import { type Gap, type Graph, isNamespace, type Node, profileOf, profilesIn, type Unread } from "@kubesweep/graph";
import { sameKind } from "@kubesweep/kube";
import { byIncluding, type Context, type GraphGuard, heedsDeployers } from "../context.ts";
import type { GuardReason, Objection } from "../entry.ts";
import type { Plan } from "../plan.ts";
import { liftOfUse, staysInUse } from "./in-use.ts";

type Doubt = Objection & { reason?: GuardReason };

/**
 * Keeps what a list that could not be read might have protected. It does so only for the lists that matter most, so that
 * one broken API group or a narrow Role does not stop all collecting.
 */
export const unread: GraphGuard = {
  reason: "holds-kept",
  *keeps(plan, context) {
    const { graph, cascade, planned } = plan;
    const unreadIn = byNamespace(graph);
    for (const node of [...planned, ...cascade.dependents.keys()]) {
      const doubt = profileOf(node).contains ? ofContents(node, graph, unreadIn) : undefined;
      const objection = doubt ?? (graph.unread.length > 0 ? doubtAbout(node, plan, context, unreadIn) : undefined);
      for (const root of objection ? cascade.rootsOf(node) : [])
        if (planned.has(root)) yield [root, objection as Doubt];
    }
  },
};

type UnreadIn = (namespace: string | undefined) => Unread[];

/** Every namespace's lists bear on a cluster-scoped object. */
function byNamespace({ unread }: Graph): UnreadIn {
  const relevant = unread.filter(({ isOnlyElsewhere }) => !isOnlyElsewhere);
  const groups = new Map<string | undefined, Unread[]>();
  for (const list of relevant) groups.set(list.namespace, [...(groups.get(list.namespace) ?? []), list]);
  return (namespace) =>
    namespace === undefined ? relevant : [...(groups.get(undefined) ?? []), ...(groups.get(namespace) ?? [])];
}

function ofContents(container: Node, graph: Graph, unreadIn: UnreadIn): Doubt | undefined {
  const gap = isNamespace(container)
    ? unreadIn(container.name).find(({ isContents, gap }) => isContents || gap.kind === "")?.gap
    : gapInKind(container, graph);
  return gap && { message: `its contents are unknown: ${gap.message}`, gap };
}

function gapInKind(crd: Node, graph: Graph): Gap | undefined {
  const defined = graph.definedBy(crd);
  if (defined) return graph.unread.find(({ isContents, gap }) => isContents && sameKind(defined, gap))?.gap;
  const message = `${crd.name} serves no version, so its objects can't be listed`;
  return { group: crd.name.replace(/^[^.]*\./, ""), kind: "", reason: "unavailable", message };
}

function doubtAbout(node: Node, plan: Plan, context: Context, unreadIn: UnreadIn): Doubt | undefined {
  const here = unreadIn(node.namespace);
  const isRoot = plan.planned.has(node);

  if (isRoot && context.rule.infers && staysInUse(plan.entryOf(node), context)) {
    const gap = here.find(({ gap }) => hidesUsersOf(node, gap))?.gap;
    if (gap) return { reason: "in-use", message: `may be in use: ${gap.message}`, gap, lift: liftOfUse(context) };
  }
  if (isRoot && heedsDeployers(context)) {
    const gap =
      here.find(({ holdsRecords, gap }) => holdsRecords && gap.reason === "unavailable")?.gap ??
      gapInRelease(node, plan, unreadIn);
    if (gap)
      return { reason: "declared", message: `may be declared: ${gap.message}`, gap, lift: byIncluding("declared") };
  }
  const { ownsVital } = profileOf(node);
  const gap = here.find(
    ({ gap }) => profileOf(gap).isVital && (gap.reason === "unavailable" || gap.kind === ownsVital),
  )?.gap;
  return gap && { message: `what goes with it is unknown: ${gap.message}`, gap };
}

function hidesUsersOf(config: Node, gap: Gap): boolean {
  return (gap.kind ? [profileOf(gap)] : profilesIn(gap.group)).some(
    ({ usualUserOf, isOftenForbidden }) =>
      config.group === "" && usualUserOf?.includes(config.kind) && !(isOftenForbidden && gap.reason === "forbidden"),
  );
}

/** For an object that Helm annotated, while its release's record is out of sight or can't be decoded. */
function gapInRelease({ deployer }: Node, { graph }: Plan, unreadIn: UnreadIn): Gap | undefined {
  if (deployer?.tool !== "Helm") return undefined;
  const record = graph.recordOf(deployer);
  if (!record)
    return unreadIn(deployer.namespace).find(({ holdsRecords, gap }) => holdsRecords && gap.kind === "Secret")?.gap;
  const { group, kind, name, recordOf } = record;
  return recordOf?.isUnreadable
    ? { group, kind, reason: "unavailable", message: `Helm's record ${name} can't be decoded` }
    : undefined;
}
