import type { GraphGuard, Guard } from "../context.ts";
import { controlled } from "./controlled.ts";
import { holdsKept } from "./holds-kept.ts";
import { essential, inUse } from "./in-use.ts";
import { keepMarker, markedSince } from "./keep-marker.ts";
import { protectedKind } from "./protected-kind.ts";
import { stateful } from "./stateful.ts";
import { systemNamespace } from "./system-namespace.ts";
import { terminating } from "./terminating.ts";
import { unread } from "./unread.ts";

/** Every candidate passes these as it is listed, in order. The first that keeps it gives the reason. */
export const GUARDS: Guard[] = [
  keepMarker,
  terminating,
  systemNamespace,
  protectedKind,
  controlled,
  stateful,
  essential,
];

/** Then these, after the rule's own, over the graph. A known reason comes before a doubt. */
export const GRAPH_GUARDS: GraphGuard[] = [markedSince, inUse, holdsKept, unread];
