import { errorAt } from "@kubesweep/policy/syntax";
import { EVENT_ID, type Event, getScalarValue, type ScalarEvent } from "js-yaml";
import { type Piece, placeIn } from "./split.ts";

type Role = "document" | "object" | "metadata" | "items" | "merged" | "body";

const IDENTITY: Partial<Record<Role, readonly string[]>> = {
  object: ["apiVersion", "kind", "metadata", "items"],
  metadata: ["name", "namespace"],
};

interface Collection {
  role: Role;
  isMapping: boolean;
  parent?: Collection;
  /** The keys so far, each with its value if that is a scalar. Not kept where nothing could need them. */
  keys?: Map<string, string | undefined>;
  /** In a mapping, the key whose value comes next. */
  pending?: { key: string; offset: number };
}

/**
 * Refuses a document that says twice which object it is: the last value would win and the other object be pruned.
 * Keys repeated elsewhere are left alone, since charts repeat labels and kubectl takes them.
 */
export function checkIdentityKeys(events: Event[], piece: Piece): void {
  const anchors = new Map<string, Collection>();
  let open: Collection = { role: "document", isMapping: false };
  for (const event of events) {
    if (event.type === EVENT_ID.DOCUMENT) continue;
    if (event.type === EVENT_ID.POP) {
      open = open.parent ?? open;
      continue;
    }
    const anchor = event.anchorStart < 0 ? undefined : piece.text.slice(event.anchorStart, event.anchorEnd);
    const role = roleOfChild(open);
    if (event.type === EVENT_ID.ALIAS && role === "merged") {
      const key = overwrittenKey(open, anchors.get(anchor ?? ""));
      const problem = `tools disagree on ${key} when << comes after it; move << above ${key}`;
      if (key) throw errorAt(placeIn(piece, event.anchorStart), problem);
    }
    if (open.keys) addChild(open, event.type === EVENT_ID.SCALAR ? event : undefined, piece);
    if (event.type === EVENT_ID.MAPPING || event.type === EVENT_ID.SEQUENCE) {
      const isMapping = event.type === EVENT_ID.MAPPING;
      const keys = isMapping && (role in IDENTITY || anchor) ? new Map() : undefined;
      open = { role, isMapping, parent: open, keys };
      if (anchor) anchors.set(anchor, open);
    }
  }
}

function roleOfChild({ role, isMapping, pending }: Collection): Role {
  if (!isMapping) return role === "document" || role === "items" ? "object" : role === "merged" ? role : "body";
  if (pending?.key === "<<") return "merged";
  return role === "object" && (pending?.key === "metadata" || pending?.key === "items") ? pending.key : "body";
}

function addChild(mapping: Collection, scalar: ScalarEvent | undefined, piece: Piece): void {
  const text = scalar && getScalarValue(piece.text, scalar);
  if (!mapping.pending) {
    mapping.pending = { key: text ?? "", offset: scalar?.valueStart ?? 0 };
    return;
  }
  const { key, offset } = mapping.pending;
  mapping.pending = undefined;
  const repeated = IDENTITY[mapping.role]?.includes(key) && mapping.keys?.has(key);
  if (repeated && (text === undefined || text !== mapping.keys?.get(key))) {
    const mend = mapping.role === "object" ? "put --- between documents, and - before each item" : "keep one";
    throw errorAt(placeIn(piece, offset), `${key} is given twice, which would hide an object; ${mend}`);
  }
  mapping.keys?.set(key, text);
}

/** Where `<<` follows a key that it also brings, kubectl takes the merged value and Kustomize the written one. */
function overwrittenKey(open: Collection, merged: Collection | undefined): string | undefined {
  const mapping = open.isMapping ? open : open.parent;
  return mapping && IDENTITY[mapping.role]?.find((key) => mapping.keys?.has(key) && merged?.keys?.has(key));
}
