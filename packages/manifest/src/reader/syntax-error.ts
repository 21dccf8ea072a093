import { errorAt } from "@kubesweep/policy/syntax";
import { YAMLException } from "js-yaml";
import { TOO_DEEP, TOO_MANY_ALIASES } from "./size.ts";
import { type Piece, placeIn } from "./split.ts";

export const UNRENDERED = "this looks like an unrendered template; render it first, as in helm template ./chart";

/** The parser's reasons that say too little, and all those that quote the file: a password may start with * or !. */
const REASONS: [RegExp, string][] = [
  [/^null byte|non-printable/, "the file is not plain text; save it as UTF-8"],
  [/^nesting exceeded/, TOO_DEEP],
  [/^merge keys exceeded/, TOO_MANY_ALIASES],
  [/^duplicated mapping key/, "a key is given twice; keep one, or put --- between documents"],
  [
    /^end of the stream or/,
    "not valid YAML or JSON; check the indentation, the space after each ':' and for stray text",
  ],
  [/^tab characters/, "a tab is used to indent; use spaces"],
  [/^deficient indentation/, "close the quote or bracket above, or indent the lines that continue it"],
  [/\balias\b/, "an alias has no anchor in this document; quote a value that starts with *"],
  [/\btag\b/, "a YAML tag is not known; quote a value that starts with !"],
];

/** Two braces where a key or a value should start. */
const TEMPLATE_ACTION = /\{\{(?<=^ *..|[:-] +..)/m;

/** Turns the parser's exception, whose message shows the lines around the fault, into one that shows none. */
export function withoutText(error: unknown, piece: Piece): unknown {
  if (!(error instanceof YAMLException)) return error;
  const { reason, mark } = error;
  const known = REASONS.find(([pattern]) => pattern.test(reason))?.[1];
  const action = piece.text.search(TEMPLATE_ACTION);
  // The parser gives no position for `name: {{ .Name }}`, which it takes for a mapping used as a key.
  if (action >= 0 && (reason.includes("complex keys") || Math.abs(action - (mark?.position ?? 0)) < 200)) {
    return errorAt(placeIn(piece, action), UNRENDERED);
  }
  return errorAt(placeIn(piece, mark?.position ?? 0), known ?? `not valid YAML or JSON: ${reason}`);
}
