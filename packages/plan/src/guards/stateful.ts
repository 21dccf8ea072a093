import type { Address } from "@kubesweep/graph";
import { byIncluding, type Guard } from "../context.ts";

const LOOK_AGAIN_MS = 5 * 60_000;
const lift = byIncluding("stateful");

/** Forcing frees the pod's name while its containers may still run, and two of it could write one volume. */
export const stateful: Guard = {
  reason: "stateful",
  include: "stateful",
  keeps({ group, kind, namespace, name, force, owners }, { lookUps, now }) {
    if (!force || !owners?.some((owner) => owner.controller && owner.kind === "StatefulSet")) return undefined;
    const pod = lookUps.ask({ group, kind, namespace, name, readsBody: true });
    const host = pod.node?.edges?.find(({ type }) => type === "containedIn")?.to as Address | undefined;
    const { node, gap } = host && !pod.node?.isFinished ? lookUps.ask(host) : { node: undefined, gap: pod.gap };
    if (gap) return { message: gap.message, gap, lift };
    return (
      node && {
        message: `a StatefulSet's pod that may still run on Node/${node.name}`,
        until: now + LOOK_AGAIN_MS,
        lift,
      }
    );
  },
};
