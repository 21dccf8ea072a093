import { isNamespace } from "@kubesweep/graph";
import type { Item } from "./inventory.ts";

/** The saved Namespace and CRD that an item can't be without. */
function containersIn(items: Map<string, Item>): (item: Item) => Item[] {
  const all = [...items.values()];
  const byName = (some: Item[]): Map<string, Item> => new Map(some.map((item) => [item.name, item]));
  const namespaces = byName(all.filter(isNamespace));
  const crds = byName(all.filter(({ kind }) => kind === "CustomResourceDefinition"));
  return ({ namespace = "", resource }) =>
    [namespaces.get(namespace), crds.get(`${resource.plural}.${resource.group}`)].filter((item) => item !== undefined);
}

/** The UIDs of these items, and of the saved items that went with them. */
export function uidsThatWentWith(roots: Item[], items: Map<string, Item>): Set<string> {
  const containersOf = containersIn(items);
  const taken = new Map<string, string[]>();
  for (const item of items.values()) {
    for (const { uid } of item.cascaded ? [...containersOf(item), ...(item.owners ?? [])] : []) {
      if (!taken.get(uid)?.push(item.uid)) taken.set(uid, [item.uid]);
    }
  }
  const found = new Set(roots.map(({ uid }) => uid));
  for (const uid of found) for (const other of taken.get(uid) ?? []) found.add(other);
  return found;
}

/** The UIDs of what these items need in order to be created at all. */
export function containersOfAll(some: Item[], items: Map<string, Item>): string[] {
  return some.flatMap(containersIn(items)).map(({ uid }) => uid);
}
