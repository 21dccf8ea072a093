import { type GroupKind, loadCatalog, sameKind } from "@kubesweep/kube";
import { Cascade } from "../cascade.ts";
import { Graph, type Unread } from "../graph.ts";
import { isCollectable, profileOf } from "../kinds/index.ts";
import { LookUps } from "../look-ups.ts";
import type { Node } from "../node.ts";
import { withLookUps } from "./by-name.ts";
import { demandsFor, type Going } from "./demands.ts";
import { brokenGroupGap } from "./gaps.ts";
import { keyOf, type List, listsFor } from "./lists.ts";
import type { Reader } from "./reader.ts";
import { type Freshness, type Reading, readLists } from "./readings.ts";

/** The objects that a plan would delete, and what it asks about them. */
export interface EvidenceRequest extends Omit<Going, "hasNeedsBySelector"> {
  /** Every node that the caller has, `roots` and `dependents` among them. */
  known: Node[];
  orphans: boolean;
  /** The only kinds to read. */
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
  const catalog = await loadCatalog(reader.own, { notBefore: freshness.kindsNotBefore });
  const resources = catalog.resources.filter(
    (resource) =>
      isCollectable(resource) &&
      !profileOf(resource).isNoise &&
      (kinds?.some((kind) => sameKind(resource, kind)) ?? true),
  );
  const broken = kinds ? [] : catalog.brokenGroups.map((group): Unread => ({ gap: brokenGroupGap(group) }));
  const lookUps = new LookUps();
  const read = new Map<string, { list: List; reading: Reading }>();
  let going: Going = { ...request, hasNeedsBySelector: false };
  let evidence: Evidence | undefined;
  let refused = 0;

  for (;;) {
    const { lists, unread } = await listsFor(reader, demandsFor(resources, going));
    const missing = lists.filter((list) => !read.has(keyOf(list)));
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
    const found = results.flatMap(({ reading }) => reading.nodes);
    const graph = new Graph(known.concat(found), {
      resources: catalog.resources,
      unread: [...broken, ...unread, ...failed],
      lookUps,
    });
    evidence = {
      graph,
      freshUntil: results.reduce((until, { reading }) => Math.min(until, reading.freshUntil), Number.POSITIVE_INFINITY),
    };

    const starts = new Set(roots.map(({ uid }) => graph.get(uid) as Node));
    const cascade = await withLookUps(reader, lookUps, () => new Cascade(graph, starts, { orphans }));
    going = {
      ...request,
      dependents: [...request.dependents, ...cascade.dependents.keys()],
      hasNeedsBySelector: found.some(({ edges }) =>
        edges?.some(({ type, to }) => type === "needs" && to.selector && to.kindFrom),
      ),
    };
  }
}
