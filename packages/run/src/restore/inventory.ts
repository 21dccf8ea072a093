import type { Backups, Chunk, Went } from "@kubesweep/backup";
import { type Node, type ObjectRef, wholeNodeOf } from "@kubesweep/graph";
import { type Catalog, type Resource, resourceOf } from "@kubesweep/kube";
import { InputError, parseKindName } from "@kubesweep/policy";

/** A saved object without its body, so that a large backup is never in memory whole. */
export interface Item extends Node {
  resource: Resource;
  message: string;
  cascaded?: boolean;
  /** The address of the chunk with its last version. */
  chunk: string;
}

export interface Inventory {
  /** Undefined if no chunk can be read. */
  run?: Chunk["run"];
  items: Map<string, Item>;
  /** What the end chunk lists. */
  went?: Went[];
  /** How many chunks can't be read. */
  damaged: number;
  /** It is from before backups had an end chunk. */
  isOfFormat1: boolean;
}

/** Undefined if there is no backup. */
export async function takeInventory(backups: Backups, runId: string): Promise<Inventory | undefined> {
  const inventory: Inventory = { items: new Map(), damaged: 0, isOfFormat1: false };
  for await (const { address, chunk, format } of backups.read(runId)) {
    if (!chunk) {
      inventory.damaged++;
      continue;
    }
    inventory.run = chunk.run;
    inventory.isOfFormat1 = format === 1;
    if ("went" in chunk) {
      inventory.went = chunk.went;
      continue;
    }
    for (const { object, message, cascaded } of chunk.objects) {
      const item: Item = Object.assign(wholeNodeOf(object), {
        resource: chunk.resource,
        message,
        cascaded,
        chunk: address,
      });
      // Workers' clocks order the chunks in a store, and may disagree.
      const isOlder = Number(item.resourceVersion) < Number(inventory.items.get(item.uid)?.resourceVersion);
      if (!isOlder) inventory.items.set(item.uid, item);
    }
  }
  return inventory.run || inventory.damaged > 0 || (await backups.has(runId)) ? inventory : undefined;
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
