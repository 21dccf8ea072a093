import { errorAt, LIMITS, type Place } from "@kubesweep/policy/syntax";
import type { Piece } from "./split.ts";

export const TOO_DEEP = `the document is nested more than ${LIMITS.nesting} levels deep; flatten it`;
export const TOO_MANY_ALIASES = `aliases repeat more than ${LIMITS.aliasedValues} values; write the document without them`;

/** Estimates from punctuation, before parsing, which takes some 200 bytes of memory for each entry. */
export function checkEntries(piece: Piece): void {
  if (piece.text.length <= LIMITS.documentEntries) return;
  const entry = /[,[{]|[-?]\s|[^"]:\s/g;
  for (let entries = 1; entry.test(piece.text); entries++) {
    if (entries > LIMITS.documentEntries) {
      throw errorAt(piece, `one document holds over ${LIMITS.documentEntries} entries; split it with ---`);
    }
  }
}

/** Measures a value as if its aliases were written out, in time proportional to the text. */
export function checkAliases(root: unknown, place: Place): void {
  const measured = new Map<object, { size: number; height: number }>();
  let repeated = 0;
  const measure = (value: unknown, depth: number): { size: number; height: number } => {
    if (typeof value !== "object" || value === null) return { size: 1, height: 0 };
    const known = measured.get(value);
    // An alias inside its own anchor ends here too.
    if (depth + (known?.height ?? 1) > LIMITS.nesting) throw errorAt(place, TOO_DEEP);
    repeated += known?.size ?? 0;
    if (repeated > LIMITS.aliasedValues) throw errorAt(place, TOO_MANY_ALIASES);
    if (known) return known;
    const total = { size: 1, height: 1 };
    for (const child of Object.values(value)) {
      const { size, height } = measure(child, depth + 1);
      total.size += size;
      total.height = Math.max(total.height, height + 1);
    }
    measured.set(value, total);
    return total;
  };
  measure(root, 0);
}
