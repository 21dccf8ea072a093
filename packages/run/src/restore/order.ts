import { profileOf, RESTORE_ORDER } from "@kubesweep/graph";
import type { Item } from "./inventory.ts";

/** Each wave costs a pass over the plan, and objects may own each other in a circle. */
const HIGHEST = 4;

/**
 * The wave of each item, by UID. Kinds come in the order in which they need each other. Within one such group, what is owned
 * comes before its owner, so that a controller which sees the owner finds all that was its own.
 */
export function wavesOf(items: Map<string, Item>): Map<string, number> {
  const groupOf = (item: Item): number => RESTORE_ORDER.indexOf(profileOf(item).restoreOrder ?? "rest") * (HIGHEST + 1);
  const waves = new Map([...items].map(([uid, item]) => [uid, groupOf(item)]));
  const owned = [...items.values()].filter(({ owners }) => owners);
  for (let height = 0; height < HIGHEST; height++) {
    for (const item of owned.filter((each) => waves.get(each.uid) === groupOf(each) + height)) {
      for (const owner of (item.owners ?? []).flatMap(({ uid }) => items.get(uid) ?? [])) {
        if (groupOf(owner) === groupOf(item)) waves.set(owner.uid, groupOf(item) + height + 1);
      }
    }
  }
  return waves;
}
