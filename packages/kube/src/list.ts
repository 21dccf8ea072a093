import type { Cluster } from "./cluster.ts";
import { ApiError, hasCode } from "./errors.ts";
import { apiVersionOf, type KubeObject, type Resource } from "./object.ts";
import { collectionPath, withQuery } from "./path.ts";
import type { Answer } from "./request.ts";

export interface ListOptions {
  /** Omitted: all namespaces. */
  namespace?: string;
  /** Some aggregated servers ignore it, so match again before acting. */
  labelSelector?: string;
  fieldSelector?: string;
  metadataOnly?: boolean;
  /** The state of the cluster at exactly this version, in place of the present. */
  exactVersion?: string;
  /** Smaller pages take longer, and less memory. */
  pageBytes?: number;
  signal?: AbortSignal;
}

export interface Page {
  objects: KubeObject[];
  /** Where a watch that follows this list starts. */
  resourceVersion: string;
}

interface List {
  kind?: string;
  metadata?: { continue?: string; resourceVersion?: string };
  items?: KubeObject[] | null;
}

const METADATA_LIST = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";
const PAGE_BYTES = 4_000_000;
const MOST_PER_PAGE = 5000;
const RESTARTS = 3;

/** List items of built-in kinds have no type, and metadata has the wrong one. */
export function typed(object: KubeObject, resource: Resource): KubeObject {
  object.apiVersion = apiVersionOf(resource);
  object.kind = resource.kind;
  return object;
}

/**
 * Every matching object once, from a consistent read. Pages are sized by their bytes, and the next is fetched while
 * the caller works on this one. An expired continue token starts the list again.
 */
export async function* listPages(
  cluster: Cluster,
  resource: Resource,
  options: ListOptions = {},
): AsyncGenerator<Page> {
  const {
    namespace,
    labelSelector,
    fieldSelector,
    metadataOnly,
    exactVersion,
    pageBytes = PAGE_BYTES,
    signal,
  } = options;
  let limit = metadataOnly ? 500 : 50;
  const fetchPage = (token?: string): Promise<Answer<List>> => {
    const snapshot = exactVersion && !token ? { resourceVersion: exactVersion, resourceVersionMatch: "Exact" } : {};
    const query = { labelSelector, fieldSelector, limit, continue: token, ...snapshot };
    const path = withQuery(collectionPath(resource, namespace), query);
    const answer = cluster.request<List>({ path, accept: metadataOnly ? METADATA_LIST : undefined, signal });
    // A caller that stops early never awaits the page fetched ahead.
    answer.catch(() => undefined);
    return answer;
  };

  const seen = new Set<string>();
  let restarts = 0;
  let next: Promise<Answer<List>> | undefined = fetchPage();
  while (next) {
    let answer: Answer<List>;
    try {
      answer = await next;
    } catch (error) {
      if (!hasCode(error, 410) || exactVersion || ++restarts > RESTARTS) throw error;
      next = fetchPage();
      continue;
    }
    const { kind, metadata, items } = answer.value ?? {};
    if (!kind || items === undefined) throw new ApiError(0, "the server's answer was not a list");
    if (items?.length) limit = Math.min(MOST_PER_PAGE, Math.ceil((pageBytes * items.length) / answer.bytes));
    next = metadata?.continue ? fetchPage(metadata.continue) : undefined;

    const objects = (items ?? []).filter((item) => restarts === 0 || !seen.has(item.metadata.uid));
    for (const object of objects) seen.add(typed(object, resource).metadata.uid);
    yield { objects, resourceVersion: metadata?.resourceVersion ?? "" };
  }
}

/** Whether a kind has no object in any namespace. */
export async function isEmpty(cluster: Cluster, resource: Resource, signal?: AbortSignal): Promise<boolean> {
  const path = withQuery(collectionPath(resource), { limit: 1 });
  const { kind, metadata, items } = (await cluster.request<List>({ path, accept: METADATA_LIST, signal })).value ?? {};
  return Boolean(kind) && items !== undefined && !items?.length && !metadata?.continue;
}

/** For lists that are known to be small. */
export async function listAll(cluster: Cluster, resource: Resource, options?: ListOptions): Promise<KubeObject[]> {
  const all: KubeObject[] = [];
  for await (const { objects } of listPages(cluster, resource, options)) all.push(...objects);
  return all;
}
