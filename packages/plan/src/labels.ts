import type { KubeObject, ManagedFields } from "@kubesweep/kube";
import { matchesSelector, parseSelector, positiveKeys, type Selector } from "@kubesweep/policy";
import QuickLRU from "quick-lru";

const parsed = new QuickLRU<string, { selector: Selector; fields: string[] }>({ maxSize: 100 });

function parse(text: string): { selector: Selector; fields: string[] } {
  let known = parsed.get(text);
  if (!known) {
    const selector = parseSelector(text);
    known = { selector, fields: positiveKeys(selector).map((key) => `f:${key}`) };
    parsed.set(text, known);
  }
  return known;
}

export function hasLabels({ metadata }: KubeObject, selector: string): boolean {
  return matchesSelector(parse(selector).selector, metadata.labels);
}

/** The `managedFields` entries of those who set the labels that `selector` requires. Status writers don't count. */
export function labelSetters(object: KubeObject, selector: string | undefined): ManagedFields[] {
  if (selector === undefined) return [];
  const { fields } = parse(selector);
  return (object.metadata.managedFields ?? []).filter(({ subresource, fieldsV1 }) => {
    const labels = fieldsV1?.["f:metadata"]?.["f:labels"];
    return !subresource && labels !== undefined && fields.some((field) => field in labels);
  });
}
