import type { Place } from "@kubesweep/policy/syntax";
import { LIMITS } from "@kubesweep/policy/syntax";
import { constructFromEvents, EVENT_ID, type Event, parseEvents, YAMLException } from "js-yaml";
import { checkIdentityKeys } from "./identity-keys.ts";
import { KUBERNETES_SCHEMA } from "./scalars.ts";
import { checkAliases, checkEntries } from "./size.ts";
import { type Piece, placeIn, split } from "./split.ts";
import { withoutText } from "./syntax-error.ts";

export interface Document extends Place {
  value: unknown;
}

/** What a repeated key means, apart from those that say which object a document is: these are always refused. */
export type RepeatedKeys = "refuse" | "last-wins";

/** Characters of one piece that may be parsed again for the sake of its indentation: about a second's work. */
const REPARSE_BUDGET = 30_000_000;
const DEEP_INDENT = " ".repeat(128);

/** Parses a few documents at a time. JSON is read as the YAML that it is. Only documents with no value are left out. */
export function* eachDocument(text: string, source: string, repeatedKeys: RepeatedKeys): Generator<Document> {
  for (const written of split(text, source)) {
    checkEntries(written);
    const { piece, events } = parse(written);
    checkIdentityKeys(events, piece);
    const hasAliases = events.some((event) => event.type === EVENT_ID.ALIAS);
    const roots = events.filter((_, index) => events[index - 1]?.type === EVENT_ID.DOCUMENT);
    let place: Place = piece;
    let offset = 0;
    for (const [index, value] of construct(events, piece, repeatedKeys).entries()) {
      if (value === null) continue;
      const start = startOf(roots[index]);
      place = placeIn({ ...place, text: piece.text.slice(offset) }, start - offset);
      offset = start;
      if (hasAliases) checkAliases(value, place);
      yield { value, ...place };
    }
  }
}

/**
 * Kubernetes lets the lines inside quotes and brackets start in any column, and a closing `]` under its key is common.
 * YAML does not. Leading spaces mean nothing there, so each line that the parser objects to is indented.
 */
function parse(written: Piece): { piece: Piece; events: Event[] } {
  let piece = written;
  let lastIndented = -1;
  for (let spent = 0; ; spent += piece.text.length) {
    try {
      return { piece, events: parseEvents(piece.text, { maxDepth: LIMITS.nesting }) };
    } catch (error) {
      const mark = error instanceof YAMLException && error.reason === "deficient indentation" && error.mark;
      if (!mark || mark.line <= lastIndented || spent > REPARSE_BUDGET) throw withoutText(error, piece);
      const lineStart = mark.position - mark.column;
      // Indenting a separator would let an unclosed quote swallow the next document.
      if (/^(---|\.\.\.)\s/.test(piece.text.slice(lineStart, lineStart + 4))) throw withoutText(error, piece);
      lastIndented = mark.line;
      piece = { ...piece, text: piece.text.slice(0, lineStart) + DEEP_INDENT + piece.text.slice(lineStart) };
    }
  }
}

function construct(events: Event[], piece: Piece, repeatedKeys: RepeatedKeys): unknown[] {
  try {
    return constructFromEvents(events, {
      source: piece.text,
      schema: KUBERNETES_SCHEMA,
      json: repeatedKeys === "last-wins",
      maxTotalMergeKeys: LIMITS.aliasedValues,
    });
  } catch (error) {
    throw withoutText(error, piece);
  }
}

function startOf(root: Event | undefined): number {
  if (root?.type === EVENT_ID.SCALAR) return root.valueStart;
  return root && "start" in root ? root.start : 0;
}
