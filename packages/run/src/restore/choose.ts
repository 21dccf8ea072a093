import type { Went } from "@kubesweep/backup";
import { isClaim, isNamespace, isVolume, type Node, type ObjectRef, type Owner } from "@kubesweep/graph";
import type { Catalog } from "@kubesweep/kube";
import { InputError } from "@kubesweep/policy";
import { containersOfAll, uidsThatWentWith } from "./company.ts";
import type { RestoreEntry } from "./entry.ts";
import { type Inventory, type Item, objectMatcher, parseObjectName } from "./inventory.ts";
import { wavesOf } from "./order.ts";

/** The entries of a restore: what went and is saved, or else what is named, with what went with it. Without `went`, all that is saved is offered. */
export function chooseEntries(
  id: string,
  { items }: Inventory,
  went: Went[] | undefined,
  names: string[],
  catalog: Catalog,
): RestoreEntry[] {
  const certain = new Set(went?.flatMap(([, , , , uid, isCertain]) => (isCertain ? uid : [])));
  const missing = (went ?? []).flatMap(([group, kind, namespace, name, uid, isCertain]): ObjectRef[] =>
    isCertain && !items.has(uid) ? [{ group, kind, namespace: namespace ?? undefined, name, uid }] : [],
  );
  const matchers = names.map((name) => objectMatcher(catalog, parseObjectName(name)));
  const all = [...items.values()];
  const unknown = names.find((_, index) => ![...all, ...missing].some((object) => matchers[index]?.(object)));
  if (unknown)
    throw new InputError(
      `The backup of run ${id} has no ${unknown}. \`kubesweep restore ${id} --dry-run\` lists what it has.`,
    );

  const wentUids = went && new Set(went.map(([, , , , uid]) => uid));
  const isNamed = (object: ObjectRef): boolean => matchers.some((matches) => matches(object));
  const named = all.filter(isNamed);
  // A run's record has no cascades of a delete that may not have happened.
  const roots = names.length > 0 ? named : all.filter(({ uid }) => wentUids?.has(uid) && !certain.has(uid));
  const wanted = uidsThatWentWith(roots, items);
  for (const uid of containersOfAll(named, items)) if (wentUids?.has(uid) ?? true) wanted.add(uid);
  const offered = all.filter(({ uid }) => wanted.has(uid) || (names.length === 0 && (wentUids?.has(uid) ?? true)));
  const skipped = onlyByName(offered, items, wentUids, new Set(named.map(({ uid }) => uid)));
  const chosen = new Map(offered.filter(({ uid }) => !skipped.has(uid)).map((item) => [item.uid, item]));
  const plannedEntry = planner(chosen, items, certain);
  return [
    ...offered.map((item) =>
      chosen.has(item.uid)
        ? plannedEntry(item)
        : entryOf(item, "skipped", `${skipped.get(item.uid)}; name it to restore it`),
    ),
    ...missing
      .filter((object) => names.length === 0 || isNamed(object))
      .map((object) => entryOf(object, "failed", "deleted, but not in the backup")),
  ];
}

function entryOf(
  { group, kind, namespace, name, uid, createdAt = "" }: ObjectRef & Partial<Node>,
  outcome: RestoreEntry["outcome"],
  message: string,
): RestoreEntry {
  return {
    group,
    kind,
    namespace,
    name,
    uid,
    createdAt,
    resourceVersion: "",
    outcome,
    reason: "saved",
    message,
    chunk: "",
    wave: 0,
  };
}

/** By UID: why an object would come back wrong. */
function onlyByName(
  offered: Item[],
  items: Map<string, Item>,
  went: Set<string> | undefined,
  named: Set<string>,
): Map<string, string> {
  const skipped = new Map<string, string>();
  const unnamed = offered.filter(({ uid }) => !named.has(uid));
  for (const item of unnamed) {
    if (item.isFinished) skipped.set(item.uid, "it had finished, and would run again");
    else if (item.cascaded && isVolume(item)) skipped.set(item.uid, "its disk went with its claim");
  }
  // A pod that its controller makes again gets a new claim too.
  const staysAway = ({ uid, kind }: Owner): boolean =>
    skipped.has(uid) || (kind === "Pod" && went?.has(uid) === true && !items.has(uid));
  const owned = unnamed.filter(({ cascaded, owners }) => cascaded && owners);
  for (let size = -1; size !== skipped.size; ) {
    size = skipped.size;
    for (const { uid, owners = [] } of owned) {
      if (!skipped.has(uid) && owners.every(staysAway)) skipped.set(uid, "its owner is not restored");
    }
  }
  return skipped;
}

function planner(
  chosen: Map<string, Item>,
  items: Map<string, Item>,
  certain: Set<string>,
): (item: Item) => RestoreEntry {
  const waves = wavesOf(chosen);
  const namesOf = (some: Iterable<Item>, test: (item: Item) => unknown): Set<string> =>
    new Set([...some].filter(test).map(({ name }) => name));
  const namespaces = namesOf(chosen.values(), isNamespace);
  const names = namesOf(chosen.values(), () => true);
  const restoredVolumes = namesOf(chosen.values(), isVolume);
  const lostVolumes = namesOf(items.values(), (item) => isVolume(item) && item.cascaded);

  return (item) => {
    const { uid, namespace = "", resource, owners, edges } = item;
    const entry = entryOf(item, "planned", "");
    entry.chunk = item.chunk;
    entry.wave = waves.get(uid) as number;
    const needed =
      edges?.flatMap(({ type, to }) => (type === "needs" && typeof to.name === "string" ? to.name : [])) ?? [];
    if (
      namespaces.has(namespace) ||
      names.has(`${resource.plural}.${resource.group}`) ||
      needed.some((name) => names.has(name))
    )
      entry.followsOthers = true;
    if (item.cascaded && certain.has(uid)) entry.wasCascaded = true;
    if (isClaim(item) && needed.some((name) => lostVolumes.has(name))) entry.volume = "gone";
    if (isClaim(item) && needed.some((name) => restoredVolumes.has(name))) entry.volume = "restored";
    if (owners) {
      entry.savedOwners = owners.flatMap((owner) => (items.has(owner.uid) ? owner.uid : []));
      entry.awaitsOwners = owners.some((owner) => (waves.get(owner.uid) ?? -1) >= entry.wave);
    }
    return entry;
  };
}
