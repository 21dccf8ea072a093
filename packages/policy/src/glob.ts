export function isPattern(text: string): boolean {
  return text.includes("*");
}

/** `*` stands for any run of characters. Linear, unlike a regular expression with many stars. */
export function matchesGlob(pattern: string, text: string): boolean {
  if (!isPattern(pattern)) return pattern === text;
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop() ?? "";
  let from = first.length;
  for (const part of rest) {
    const at = text.indexOf(part, from);
    if (at < 0) return false;
    from = at + part.length;
  }
  return text.startsWith(first) && text.endsWith(last) && from <= text.length - last.length;
}
