import { type Cluster, type GroupKind, qualifiedKind, sameKind } from "@kubesweep/kube";
import { complementOf, parseSelector } from "@kubesweep/policy";
import type { Unread } from "../graph.ts";
import { isCustom } from "../kinds/custom.ts";
import type { Demand } from "./demands.ts";
import { forbiddenGap } from "./gaps.ts";
import { permitted, type Reader } from "./reader.ts";

/** Up to this many namespaces are listed one by one. More are one cluster-wide list, where that is permitted. */
export const FEW_NAMESPACES = 3;

/** One request for evidence, with its pages. */
export interface List extends Omit<Demand, "namespaces" | "everywhere"> {
  /** As whom. */
  cluster: Cluster;
  /** Omitted: all of them. */
  namespace?: string;
  /** Read from the same snapshot as another list, so that an object whose labels change meanwhile is in one of them. */
  exactVersion?: string;
}

/** The fewest permitted lists that meet the demands, and what no identity may list. */
export async function listsFor(reader: Reader, demands: Demand[]): Promise<{ lists: List[]; unread: Unread[] }> {
  const byKind = new Map<string, List[]>();
  const unread: Unread[] = [];

  async function meet({ namespaces, everywhere, ...details }: Demand): Promise<void> {
    const { resource, holdsRecords, isContents } = details;
    const add = (cluster: Cluster, namespace?: string): void => {
      const key = `${qualifiedKind(resource)}/${details.subset?.name}`;
      byKind.set(key, [...(byKind.get(key) ?? []), { ...details, cluster, namespace }]);
    };
    const refuse = (place: Omit<Unread, "gap">): void => {
      unread.push({
        ...place,
        holdsRecords,
        isContents,
        gap: forbiddenGap(reader.cluster, "list", resource, place.namespace),
      });
    };
    const wide = (everywhere || namespaces.length > FEW_NAMESPACES) && (await permitted(reader, "list", resource));
    if (wide) return add(wide);
    if (everywhere) refuse({ isOnlyElsewhere: resource.namespaced });
    const inOne = async (namespace: string): Promise<void> => {
      const cluster = await permitted(reader, "list", resource, namespace);
      if (cluster) add(cluster, namespace);
      else refuse({ namespace });
    };
    if (resource.namespaced) await Promise.all(namespaces.map(inOne));
  }

  await Promise.all(demands.map(meet));
  return { lists: [...byKind.values()].flatMap(withoutOverlap), unread };
}

/** Lists of one place become one that reads the most. A cluster-wide list replaces those that it holds. */
function withoutOverlap(lists: List[]): List[] {
  const byPlace = new Map<string | undefined, List>();
  for (const list of lists) {
    const { readsBody, keepsAll, isContents, holdsRecords } = byPlace.get(list.namespace) ?? list;
    byPlace.set(list.namespace, {
      ...list,
      readsBody: readsBody || list.readsBody,
      keepsAll: keepsAll || list.keepsAll,
      isContents: isContents || list.isContents,
      holdsRecords: holdsRecords || list.holdsRecords,
    });
  }
  const wide = byPlace.get(undefined);
  const isInWide = (list: List): boolean =>
    wide !== undefined &&
    list !== wide &&
    !list.isContents &&
    (wide.readsBody || !list.readsBody) &&
    (wide.keepsAll === true || !list.keepsAll);
  return [...byPlace.values()].filter((list) => !isInWide(list));
}

/** A list whose every object the caller has as a node already. */
export interface Listed {
  resource: GroupKind;
  namespace?: string;
  selector?: string;
  resourceVersion: string;
}

/** In place of a list of plain metadata, one of only the objects that the caller lacks. An aggregated server may have no snapshots. */
export function remainderOf(list: List, listed: Listed[]): List[] {
  const isPlain = !list.readsBody && !list.keepsAll && !list.subset && !isCustom(list.resource);
  const had =
    isPlain &&
    listed.find(({ resource, namespace }) => sameKind(resource, list.resource) && namespace === list.namespace);
  if (!had) return [list];
  if (had.selector === undefined) return [];
  const labelSelector = complementOf(parseSelector(had.selector));
  return [
    labelSelector
      ? {
          ...list,
          exactVersion: had.resourceVersion,
          subset: { name: labelSelector, labelSelector, readsBody: false, facts: () => ({}) },
        }
      : list,
  ];
}

export function keyOf({
  cluster,
  resource,
  namespace,
  readsBody,
  keepsAll = false,
  subset,
  exactVersion,
}: List): string {
  return [
    cluster.impersonated,
    qualifiedKind(resource),
    namespace,
    readsBody,
    keepsAll,
    subset?.name,
    exactVersion,
  ].join("/");
}
