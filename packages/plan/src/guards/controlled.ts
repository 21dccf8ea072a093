import type { Address } from "@kubesweep/graph";
import { byIncluding, type Guard } from "../context.ts";

const lift = byIncluding("controlled");

/** Controllers copy labels and annotations to their children, so those prove nothing about a child. */
export const controlled: Guard = {
  reason: "controlled",
  include: "controlled",
  keeps({ namespace, owners = [], edges = [] }, { scope, wanted, lookUps }) {
    const others = owners.filter(({ uid }) => uid !== scope.owner?.uid);
    const controller = others.find((owner) => owner.controller);
    if (controller) return { message: `controlled by ${controller.kind}/${controller.name}`, lift };
    for (const { group, kind, name, uid } of others) {
      const owner = { group, kind, namespace, name };
      if (!scope.owner && wanted.matching(owner).length === 0) continue;
      const { node, gap } = lookUps.ask(owner);
      if (gap) return { message: gap.message, gap, lift };
      const message = scope.owner
        ? `also owned by ${kind}/${name}`
        : `owned by ${kind}/${name}, which is in the manifest`;
      if (node?.uid === uid) return { message, lift };
    }
    for (const { to } of edges.filter(({ type }) => type === "ownedBy")) {
      const { node, gap } = lookUps.ask(to as Address);
      if (node || gap) return { message: gap?.message ?? `belongs to ${to.kind}/${to.name}`, gap, lift };
    }
    return undefined;
  },
};
