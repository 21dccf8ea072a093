import { activeMarker, type Node } from "@kubesweep/graph";
import type { Context, GraphGuard, Guard } from "../context.ts";
import type { Objection } from "../entry.ts";

function objectionTo({ markers }: Node, { now }: Context): Objection | undefined {
  const marker = activeMarker(markers, now);
  return marker && { message: marker.message, until: marker.until };
}

export const keepMarker: Guard = { reason: "keep-marker", keeps: objectionTo };

/** The evidence is newer than the list that a candidate came from. */
export const markedSince: GraphGuard = {
  reason: "keep-marker",
  *keeps({ planned }, context) {
    for (const node of planned) {
      const objection = objectionTo(node, context);
      if (objection) yield [node, objection];
    }
  },
};
