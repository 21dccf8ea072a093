import { BackupError, type Backups, type Chunk } from "@kubesweep/backup";
import { isVolume, type ObjectRef, profileOf, RESTORE_ORDER, refOf, wholeNodeOf } from "@kubesweep/graph";
import { type Catalog, type Resource, resourceOf } from "@kubesweep/kube";
import { InputError, parseKindName } from "@kubesweep/policy";

/** A saved object without its body, so that a large backup is never in memory whole. */
export interface Item extends ObjectRef {
  resource: Resource;
  owners: string[];
  message: string;
  /** It went with another object, and would come back wrong: a finished run would run again, and a volume has no disk. */
  isOnlyByName?: boolean;
  /** The index of the chunk with its last version. */
  chunk: number;
}

export interface Inventory {
  run: Chunk["run"];
  items: Map<string, Item>;
  /** How many chunks can't be read. */
  damaged: number;
}

/** Undefined if there is no backup. */
export async function takeInventory(backups: Backups, runId: string): Promise<Inventory | undefined> {
  const items = new Map<string, Item>();
  let run: Chunk["run"] | undefined;
  let damaged = 0;
  for await (const { index, chunk } of backups.read(runId)) {
    if (!chunk) {
      damaged++;
      continue;
    }
    run = chunk.run;
    for (const { object, message, cascaded } of chunk.objects) {
      const { resource } = chunk;
      const owners = object.metadata.ownerReferences?.map(({ uid }) => uid) ?? [];
      const isOnlyByName = cascaded && (isVolume(resource) || wholeNodeOf(object).isFinished);
      items.set(object.metadata.uid, { ...refOf(object), resource, owners, message, isOnlyByName, chunk: index });
    }
  }
  if (!run && damaged > 0) throw new BackupError(`The backup of run ${runId} is damaged throughout.`);
  return run && { run, items, damaged };
}

/** Splits `KIND/NAME` or `KIND/NAMESPACE/NAME`. */
export function parseObjectName(text: string): { kind: string; namespace?: string; name: string } {
  const parts = text.split("/");
  if (parts.length < 2 || parts.length > 3 || parts.includes("")) {
    throw new InputError(
      `${JSON.stringify(text)} names no object. Write KIND/NAME, such as cm/cart-v1, or KIND/NAMESPACE/NAME.`,
    );
  }
  return {
    kind: parts[0] as string,
    namespace: parts.length === 3 ? parts[1] : undefined,
    name: parts.at(-1) as string,
  };
}

/** Whether an object is the one that a user means. Its kind need no longer be served. */
export function objectMatcher(
  catalog: Catalog,
  meant: ReturnType<typeof parseObjectName>,
): (object: ObjectRef & { resource?: Resource }) => boolean {
  const kindName = parseKindName(meant.kind);
  return ({ group, kind, namespace, name, resource }) =>
    name === meant.name &&
    (!namespace || !meant.namespace || namespace === meant.namespace) &&
    kindName.matches(
      resourceOf(catalog, { group, kind }) ?? {
        group,
        kind,
        plural: resource?.plural ?? "",
        singular: "",
        shortNames: [],
        categories: [],
      },
    );
}

/** Items in the order to restore them, a group at a time. An owner is in an earlier group than what it owns. */
export function inRestoreOrder(items: Item[]): Item[][] {
  const byUid = new Map(items.map((item) => [item.uid, item]));
  const ranks = new Map<string, number>();
  const rankOf = (item: Item): number => {
    if (!ranks.has(item.uid)) {
      const own = RESTORE_ORDER.indexOf(profileOf(item).restoreOrder ?? "rest");
      // Set first, so that a cycle of owners ends.
      ranks.set(item.uid, own);
      const owners = item.owners.flatMap((uid) => byUid.get(uid) ?? []);
      ranks.set(item.uid, Math.max(own, ...owners.map((owner) => rankOf(owner) + 1)));
    }
    return ranks.get(item.uid) as number;
  };
  const groups: Item[][] = [];
  for (const item of items) {
    const rank = rankOf(item);
    groups[rank] ??= [];
    groups[rank].push(item);
  }
  return groups.filter(Boolean);
}
