import { type GroupKind, loadCatalog, qualifiedKind, type ServedResource, sameKind } from "@kubesweep/kube";
import { Cascade } from "../cascade.ts";
import { Graph, type Unread } from "../graph.ts";
import { isCollectable, profileOf } from "../kinds/index.ts";
import { LookUps } from "../look-ups.ts";
import type { Node } from "../node.ts";
import { withLookUps } from "./by-name.ts";
import { demandsFor, type Going } from "./demands.ts";
import { brokenGroupGap } from "./gaps.ts";
import { keyOf, type List, type Listed, listsFor, remainderOf } from "./lists.ts";
import type { Reader } from "./reader.ts";
import { type Freshness, LEAST_FRESH_MS, type Reading, readLists, staysFresh } from "./readings.ts";

/** The objects that a plan would delete, and what it asks about them. */
export interface EvidenceRequest extends Omit<Going, "neededByLabel"> {
  /** Every node that the caller has, `roots` and `dependents` among them. */
  known: Node[];
  /** Nothing has been deleted yet, so a known node that the lists show with no owner has none, and has not just gone. */
  isUntouched: boolean;
  /** Lists that `known` holds whole, and when they began. Only what they lack is read. */
  listed?: { lists: Listed[]; startedAt: number };
  orphans: boolean;
  /** The only kinds to read, beside what Kubernetes deletes along with those. */
  kinds?: GroupKind[];
}

export interface Evidence {
  graph: Graph;
  /** On this process's clock. */
  freshUntil: number;
}

/**
 * Reads all that bears on deleting the roots, whatever scope chose them. Each round may find dependents, which call for
 * more lists. With no root it makes no request.
 */
export async function readEvidence(reader: Reader, request: EvidenceRequest, freshness: Freshness): Promise<Evidence> {
  const { roots, known, kinds, orphans } = request;
  if (roots.length === 0 || kinds?.length === 0)
    return { graph: new Graph(known), freshUntil: Number.POSITIVE_INFINITY };
  const { resources, brokenGroups } = await loadCatalog(reader.own, { notBefore: freshness.kindsNotBefore });
  const broken = kinds ? [] : brokenGroups.map((group): Unread => ({ gap: brokenGroupGap(group) }));
  const listed = request.listed && staysFresh(request.listed.startedAt + LEAST_FRESH_MS) ? request.listed : undefined;
  const listedUntil = listed?.lists.length ? listed.startedAt + LEAST_FRESH_MS : Number.POSITIVE_INFINITY;
  const lookUps = new LookUps();
  const read = new Map<string, { list: List; reading: Reading }>();
  let going: Going = { ...request, neededByLabel: [] };
  let evidence: Evidence | undefined;
  let refused = 0;

  for (;;) {
    const { lists, unread } = await listsFor(reader, demandsFor(toRead(resources, kinds, going), going));
    const missing = lists
      .flatMap((list) => remainderOf(list, listed?.lists ?? []))
      .filter((list) => !read.has(keyOf(list)));
    if (evidence && missing.length === 0 && unread.length <= refused) return evidence;
    refused = unread.length;
    // Pods and workloads last and on their own, so that they are the freshest however long the others take.
    for (const isWorkload of [undefined, true]) {
      const group = missing.filter(({ resource }) => profileOf(resource).isWorkload === isWorkload);
      const readings = await readLists(reader, group, freshness);
      for (const [index, list] of group.entries()) read.set(keyOf(list), { list, reading: readings[index] as Reading });
    }

    const results = [...read.values()].sort((a, b) => a.reading.startedAt - b.reading.startedAt);
    const failed = results.flatMap(({ list: { namespace, holdsRecords, isContents }, reading: { gap } }) =>
      gap ? { gap, namespace, holdsRecords, isContents } : [],
    );
    const missed = [...broken, ...unread, ...failed];
    const found = results.flatMap(({ reading }) => reading.nodes);
    const earlier = request.isUntouched ? withoutStaleOwners(known, results) : known;
    const graph = new Graph(earlier.concat(found), { resources, unread: missed, lookUps });
    evidence = {
      graph,
      freshUntil: results.reduce((until, { reading }) => Math.min(until, reading.freshUntil), listedUntil),
    };

    const starts = new Set(roots.map(({ uid }) => graph.get(uid) as Node));
    const cascade = await withLookUps(reader, lookUps, () => new Cascade(graph, starts, { orphans }));
    going = {
      ...request,
      dependents: [...request.dependents, ...cascade.dependents.keys()],
      neededByLabel: kindsNeededByLabel(found),
    };
  }
}

function toRead(resources: ServedResource[], only: GroupKind[] | undefined, { dependents }: Going): ServedResource[] {
  const taken = new Set(only && dependents.flatMap((node) => profileOf(node).takes ?? []));
  const isAsked = (resource: ServedResource): boolean =>
    !only || taken.has(resource.kind) || only.some((kind) => sameKind(resource, kind));
  return resources.filter((resource) => isCollectable(resource) && !profileOf(resource).isNoise && isAsked(resource));
}

/** Where a whole list covers a node, only that list says who owns it. The list leaves out one that has no owner. */
function withoutStaleOwners(known: Node[], results: { list: List; reading: Reading }[]): Node[] {
  const placeOf = (kind: GroupKind, namespace = ""): string => `${qualifiedKind(kind)}/${namespace}`;
  const covered = new Set(
    results.flatMap(({ list, reading }) => (list.subset || reading.gap ? [] : placeOf(list.resource, list.namespace))),
  );
  const isCovered = (node: Node): boolean => covered.has(placeOf(node)) || covered.has(placeOf(node, node.namespace));
  return known.map((node) => (node.owners && isCovered(node) ? { ...node, owners: undefined } : node));
}

function kindsNeededByLabel(nodes: Node[]): string[] {
  const kinds = new Set<string>();
  for (const { edges = [] } of nodes)
    for (const { type, to } of edges) if (type === "needs" && to.selector) kinds.add(to.kind ?? "*");
  return [...kinds];
}
