const ITEMS_PER_PIECE = 250;

/** Also for kinds: `2 Ingresses`, `2 NetworkPolicies`, `2 Endpoints`. */
export function plural(count: number, noun: string): string {
  if (count === 1 || /[^su]s$/.test(noun)) return `${count} ${noun}`;
  return `${count} ${noun.replace(/(?<=[^aeiou])y$/, "ie").replace(/(s|x|ch|sh)$/, "$1e")}s`;
}

/** A list that may be long, for a sentence. */
export function someOf(names: string[], most = 5): string {
  const shown = names.slice(0, most).join(", ");
  return names.length > most ? `${shown} and ${plural(names.length - most, "other")}` : shown;
}

/** For a command that people paste. RBAC names may hold spaces and worse. */
export function shellWord(text: string): string {
  return /^[\w./:@=-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** A JSON array, an item to a line, in pieces: the objects of a large run would be tens of megabytes as one string. */
export function* jsonLines(items: unknown[], indent = ""): Generator<string> {
  yield "[";
  for (let from = 0; from < items.length; from += ITEMS_PER_PIECE) {
    const lines = items.slice(from, from + ITEMS_PER_PIECE).map((item) => `\n${indent}  ${JSON.stringify(item)}`);
    yield (from > 0 ? "," : "") + lines.join(",");
  }
  yield items.length > 0 ? `\n${indent}]` : "]";
}
