import type { KubeObject, ManagedFields } from "@kubesweep/kube";
import { parseSelector, positiveKeys } from "@kubesweep/policy";
import QuickLRU from "quick-lru";

const labelFields = new QuickLRU<string, string[]>({ maxSize: 100 });

/** The `managedFields` entries of those who set the labels that `selector` requires. Status writers don't count. */
export function labelSetters(object: KubeObject, selector: string | undefined): ManagedFields[] {
  if (selector === undefined) return [];
  const fields = labelFields.get(selector) ?? positiveKeys(parseSelector(selector)).map((key) => `f:${key}`);
  labelFields.set(selector, fields);
  return (object.metadata.managedFields ?? []).filter(({ subresource, fieldsV1 }) => {
    const labels = fieldsV1?.["f:metadata"]?.["f:labels"];
    return !subresource && labels !== undefined && fields.some((field) => field in labels);
  });
}

export function labelManagers(object: KubeObject, selector: string | undefined): string[] {
  return labelSetters(object, selector).map(({ manager = "" }) => manager);
}
