import { isEmpty, type KubeObject, listPages, qualifiedKind } from "@kubesweep/kube";
import { isIsolated, nodeOf, wholeNodeOf } from "../describe.ts";
import { isCustom } from "../kinds/custom.ts";
import type { Node } from "../node.ts";
import type { Gap } from "../ref.ts";
import { listGap } from "./gaps.ts";
import { keyOf, type List } from "./lists.ts";
import { permitted, type Reader } from "./reader.ts";

/** One list as it was at some time. Times are this process's. */
export interface Reading {
  nodes: Node[];
  /** Isolated objects count too. */
  isEmpty: boolean;
  gap?: Gap;
  startedAt: number;
  freshUntil: number;
}

/** A reading will do if it is fresh, and began at or after its time here. */
export interface Freshness {
  notBefore: number;
  /** For the kinds that the cluster serves. */
  kindsNotBefore: number;
  /** For what a Namespace or a CRD holds. */
  contentsNotBefore?: number;
  /**
   * For finding that a custom kind has no objects. It is for runs that come many times a second, on clusters whose
   * hundreds of custom kinds are mostly empty.
   */
  emptyNotBefore?: number;
}

export const LEAST_FRESH_MS = 10_000;
/** So that reading again takes a tenth of a sweep's time at most. */
const FRESH_FOR_TIMES_TAKEN = 10;
/** A reading that is about to go stale would only cut the next stretch of deletes short. */
const NEARLY_STALE_MS = 2000;

export function staysFresh(until: number): boolean {
  return until > Date.now() + NEARLY_STALE_MS;
}

interface Shared {
  reading: Promise<Reading>;
  startedAt: number;
}

/** By connection, so that the runs of one process share what they read. */
const shared = new WeakMap<object, Map<string, Shared>>();

/** Reads the lists that have no reading which will do. Those that are read together stay fresh together. */
export async function readLists(reader: Reader, lists: List[], freshness: Freshness): Promise<Reading[]> {
  const { signal } = reader;
  const cache = shared.get(reader.own.connection) ?? new Map<string, Shared>();
  shared.set(reader.own.connection, cache);
  const startedAt = Date.now();
  const made = new Map<string, Shared>();

  async function readOnce(
    key: string,
    notBefore: number,
    load: () => Promise<Content>,
    orEmptySince = notBefore,
  ): Promise<Reading> {
    for (
      let known = cache.get(key);
      known && known.startedAt >= Math.min(notBefore, orEmptySince);
      known = cache.get(key)
    ) {
      // It rejects if the run that began it was cancelled.
      const reading = await known.reading.catch(() => undefined);
      const isUsable = reading && !reading.gap && (reading.startedAt >= notBefore || reading.isEmpty);
      if (isUsable && (made.has(key) || staysFresh(reading.freshUntil))) return reading;
      if (cache.get(key) === known) break;
    }
    const mine = {
      startedAt,
      reading: load().then((content) => ({ ...content, startedAt, freshUntil: startedAt + LEAST_FRESH_MS })),
    };
    cache.set(key, mine);
    made.set(key, mine);
    return mine.reading;
  }

  async function read(list: List): Promise<Reading> {
    const { resource, isContents } = list;
    const notBefore = Math.max(freshness.notBefore, (isContents && freshness.contentsNotBefore) || 0);
    const emptySince = isCustom(resource) && !isContents ? freshness.emptyNotBefore : undefined;
    const anywhere = emptySince !== undefined && (await permitted(reader, "list", resource));
    if (anywhere) {
      const probe = { resource, cluster: anywhere, readsBody: false };
      const reading = await readOnce(`probe/${keyOf(probe)}`, emptySince, () => probeKind(probe, signal));
      if (reading.isEmpty) return reading;
    }
    return readOnce(keyOf(list), notBefore, () => loadNodes(list, signal), emptySince);
  }

  try {
    return await Promise.all(lists.map(read));
  } finally {
    const freshFor = Math.max(LEAST_FRESH_MS, FRESH_FOR_TIMES_TAKEN * (Date.now() - startedAt));
    for (const { reading } of made.values())
      reading.then(
        (done) => Object.assign(done, { freshUntil: startedAt + freshFor }),
        () => undefined,
      );
    const forget = (): void => {
      for (const [key, mine] of made) if (cache.get(key) === mine) cache.delete(key);
    };
    if (made.size > 0) setTimeout(forget, freshFor).unref();
  }
}

type Content = Pick<Reading, "nodes" | "isEmpty" | "gap">;

async function probeKind({ cluster, resource }: List, signal: AbortSignal | undefined): Promise<Content> {
  return { nodes: [], isEmpty: await isEmpty(cluster, resource, signal).catch(() => false) };
}

/** Isolated objects are dropped as they arrive, so a list costs memory only for those that have edges. */
async function loadNodes(list: List, signal: AbortSignal | undefined): Promise<Content> {
  const { cluster, resource, namespace, readsBody, keepsAll, subset, exactVersion } = list;
  const { labelSelector, fieldSelector } = subset ?? {};
  const content: Content = { nodes: [], isEmpty: true };
  const describe = (object: KubeObject): Node => {
    try {
      return subset ? nodeOf(object, subset.facts(object)) : readsBody ? wholeNodeOf(object) : nodeOf(object);
    } catch {
      // A custom resource may hold anything, and one of them must not end every run.
      const { group, kind } = resource;
      content.gap = {
        group,
        kind,
        reason: "unavailable",
        message: `could not read ${qualifiedKind(resource)}: an object is malformed`,
      };
      return nodeOf(object);
    }
  };
  try {
    for await (const { objects } of listPages(cluster, resource, {
      namespace,
      labelSelector,
      fieldSelector,
      exactVersion,
      metadataOnly: !readsBody,
      signal,
    })) {
      for (const object of objects) {
        content.isEmpty = false;
        const node = describe(object);
        if (!keepsAll && isIsolated(node)) continue;
        node.labels = object.metadata.labels;
        content.nodes.push(node);
      }
    }
  } catch (error) {
    if (exactVersion) return loadNodes({ ...list, subset: undefined, exactVersion: undefined }, signal);
    content.gap = await listGap(cluster, resource, error);
  }
  return content;
}
