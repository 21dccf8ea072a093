import { closest, distance } from "fastest-levenshtein";

/** The known word that `typed` is most likely a misspelling of, if any is close. */
export function nearest(typed: string, known: readonly string[]): string | undefined {
  if (known.length === 0 || typed.length > 300) return undefined;
  const word = typed.toLowerCase();
  const lowered = known.map((candidate) => candidate.toLowerCase());
  const best = closest(word, lowered);
  return distance(word, best) <= Math.max(2, word.length / 3) ? known[lowered.indexOf(best)] : undefined;
}

/** A sentence to append to a message, or nothing. */
export function didYouMean(typed: string, known: readonly string[]): string {
  const word = nearest(typed, known);
  return word === undefined ? "" : ` Did you mean "${word}"?`;
}
