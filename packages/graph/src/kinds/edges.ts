import { InputError, type LabelSelector, parseSelector, type Selector, selectorText } from "@kubesweep/policy";
import type { Edge, Pointer } from "../node.ts";

/** The edge for a field that may be unset, as a list of one or none. */
export function edgeTo(type: Edge["type"], field: string, to: Pointer): Edge[] {
  return to.name || to.selector ? [{ type, field, to }] : [];
}

/** An empty selector matches everything. So does one that can't be read, which errs towards keeping. */
export function selectorOf(selector: LabelSelector | undefined): Selector | undefined {
  try {
    return selector && parseSelector(selectorText(selector));
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}

/** Reads `NAME` or `NAMESPACE/NAME`. A namespace that is a variable, as in `$(POD_NAMESPACE)/NAME`, is the reader's own. */
export function placeIn(text: string, own: string | undefined): { namespace?: string; name: string } | undefined {
  const [, namespace, name] =
    /^(?:([a-z0-9-]{1,63})\/|\$[({]?\w+[)}]?\/)?([a-z0-9][a-z0-9.-]{0,252})$/.exec(text.trim()) ?? [];
  return name === undefined ? undefined : { namespace: namespace ?? own, name };
}

/** A field of a custom resource may hold anything. */
// biome-ignore lint/suspicious/noExplicitAny: the caller checks each field that it reads
export function itemsOf(list: unknown): Record<string, any>[] {
  return Array.isArray(list) ? list.filter((item) => typeof item === "object" && item !== null) : [];
}
