import { type Catalog, qualifiedKind, type Resource, resourceOf } from "@kubesweep/kube";
import { InputError, parseKindName } from "@kubesweep/policy";
import type { Backups, Chunk } from "../backups/backups.ts";
import { ownersOf, refOf } from "../context.ts";
import { CRD_KIND } from "../guards/protected-kind.ts";
import { StopError } from "../run/errors.ts";
import type { ObjectRef } from "../run/report.ts";

/** A saved object without its body, so that a large backup is never in memory whole. */
export interface Item extends ObjectRef {
  resource: Resource;
  owners: string[];
  message: string;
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
    for (const { object, message } of chunk.objects) {
      const owners = ownersOf(object) ?? [];
      items.set(object.metadata.uid, { ...refOf(object), resource: chunk.resource, owners, message, chunk: index });
    }
  }
  if (!run && damaged > 0) throw new StopError("backup", `The backup of run ${runId} is damaged throughout.`);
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

/** What others need in order to be created, or to start, comes first. Webhooks come last: their servers aren't up yet. */
const ORDER = [
  ["Namespace", CRD_KIND],
  [
    "ServiceAccount",
    "PriorityClass.scheduling.k8s.io",
    "Role.rbac.authorization.k8s.io",
    "ClusterRole.rbac.authorization.k8s.io",
  ],
  ["ConfigMap", "Secret", "PersistentVolume", "PersistentVolumeClaim"],
];

/** Items in the order to restore them, a group at a time. An owner is in an earlier group than what it owns. */
export function inRestoreOrder(items: Item[]): Item[][] {
  const byUid = new Map(items.map((item) => [item.uid, item]));
  const ranks = new Map<string, number>();
  const rankOf = (item: Item): number => {
    if (!ranks.has(item.uid)) {
      const listed = ORDER.findIndex((kinds) => kinds.includes(qualifiedKind(item)));
      const own = listed >= 0 ? listed : ORDER.length + Number(item.group === "admissionregistration.k8s.io");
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
