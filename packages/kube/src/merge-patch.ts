import { isDeepStrictEqual } from "node:util";

/** The JSON merge patch that turns `before` into `after`, or undefined if they are equal. */
export function mergePatch(before: object | undefined, after: object): object | undefined {
  const old = (before ?? {}) as Record<string, unknown>;
  const next: Record<string, unknown> = JSON.parse(JSON.stringify(after));
  const changes = Object.keys({ ...old, ...next }).flatMap((field) => {
    const [was, is] = [old[field], next[field] ?? null];
    if (isDeepStrictEqual(was ?? null, is)) return [];
    return [[field, isMapping(was) && isMapping(is) ? mergePatch(was, is) : is]];
  });
  return changes.length > 0 ? Object.fromEntries(changes) : undefined;
}

function isMapping(value: unknown): value is object {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
