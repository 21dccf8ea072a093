import { parseKindName } from "../kind-name.ts";
import type { PolicySpec } from "../schema.ts";
import { parseSelector, positiveKeys } from "../selector.ts";

export const POSITIVE_SELECTOR =
  "a selector with a term that requires a label (-l app=shop; app!=x alone matches almost everything)";
export const NARROW_SCOPE = `${POSITIVE_SELECTOR}, or an owner, or kinds named without patterns together with where, olderThan or a selector`;

export function isPositive(selector: string | undefined): boolean {
  return selector !== undefined && positiveKeys(parseSelector(selector)).length > 0;
}

export function namesKinds({ kinds }: PolicySpec): boolean {
  return kinds?.every((kind) => parseKindName(kind).literal) ?? false;
}

export function hasNarrowScope(spec: PolicySpec): boolean {
  const { selector, owner, where, olderThan } = spec;
  return isPositive(selector) || owner !== undefined || (namesKinds(spec) && Boolean(where ?? olderThan ?? selector));
}
