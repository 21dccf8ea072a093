import {
  activeMarker,
  type Dependency,
  isClaim,
  isNamespace,
  isOwnMarker,
  isVolume,
  type Link,
  type Node,
} from "@kubesweep/graph";
import { byIncluding, type Context, heedsDeployers, includes } from "../context.ts";
import type { Objection } from "../entry.ts";
import type { Plan } from "../plan.ts";
import { deployerOf, usedBy } from "../wording.ts";
import { liftOfUse } from "./in-use.ts";
import { objectionToKind } from "./protected-kind.ts";

/** One reason for which an object must not go with another. */
export interface Worth {
  /** The message follows "which". */
  of(node: Node, plan: Plan, context: Context): Objection | undefined | false;
  /** The policy has consented to the object going this way. */
  isWaivedBy?(dependency: Dependency, context: Context): boolean;
  /** What lifts it for a Namespace or a CRD. */
  liftForContainers?: Objection["lift"];
}

/** Naming the kind Namespace consents to what is in one. */
const byNamespace = ({ owner, by }: Dependency): boolean => by === "contains" && isNamespace(owner);

function marked(isOwn: boolean): Worth["of"] {
  return ({ markers }, _, { now }) => {
    const marker = activeMarker(
      markers?.filter((each) => isOwnMarker(each) === isOwn),
      now,
    );
    return marker && { message: `is ${marker.message}`, until: marker.until };
  };
}

const ownMarker: Worth = { of: marked(true) };

const otherToolsMarker: Worth = {
  of: marked(false),
  isWaivedBy: ({ by }, context) => by === "contains" && includes(context, "contents"),
  liftForContainers: byIncluding("contents"),
};

const wanted: Worth = {
  of: (node, plan, context) =>
    (plan.reasonOf(node) === "wanted" || context.wanted.matching(node).length > 0) && { message: "is in the manifest" },
};

const declared: Worth = {
  of(node, plan, context) {
    const [declarer] = heedsDeployers(context) ? plan.declarersOf(node) : [];
    return declarer && { message: `${deployerOf(declarer, context)} declares`, lift: byIncluding("declared") };
  },
};

function needed(counts: (user: Link, plan: Plan, node: Node) => boolean): Worth["of"] {
  return (node, plan, context) => {
    const users = includes(context, "in-use")
      ? []
      : plan.usersOf(node, context.rule.infers).filter((user) => counts(user, plan, node));
    return users.length > 0 && { message: `is ${usedBy(users, context)}`, lift: liftOfUse(context) };
  };
}

/** Writes to the cluster would fail. A webhook that a release in the same namespace declares is that release's own affair. */
const neededByApiServer: Worth = {
  of: needed(
    ({ from, edge }, { graph }, { namespace }) =>
      edge.failsClosed === true && !graph.linksTo(from, "declares").some((link) => link.from.namespace === namespace),
  ),
};

const neededBySurvivor: Worth = { of: needed(() => true), isWaivedBy: byNamespace };

const ofProtectedKind: Worth = {
  of(node, { graph }, context) {
    const objection = objectionToKind(node, context);
    if (!objection) return undefined;
    const owners = graph.ownersOf(node).flatMap(({ owner, by }) => (by === "contains" ? [] : owner));
    if (isVolume(node) && owners.some(isClaim)) return undefined;
    if (!isClaim(node)) return { ...objection, message: "is of a protected kind" };
    const isScratch =
      owners.length > 0 && owners.every(({ group, kind, isFinished }) => isFinished || (!group && kind === "Pod"));
    return (
      !isScratch && !includes(context, "volumes") && { message: "holds a volume's data", lift: byIncluding("volumes") }
    );
  },
  isWaivedBy: byNamespace,
};

/** Hardest to lift first, since the first that applies gives the reason. */
export function worthsUnder({ rule }: Context): Worth[] {
  return rule.heedsOnlyMarkers
    ? [ownMarker, otherToolsMarker]
    : [wanted, ownMarker, otherToolsMarker, declared, neededByApiServer, neededBySurvivor, ofProtectedKind];
}
