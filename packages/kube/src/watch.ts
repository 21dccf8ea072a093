import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { Cluster } from "./cluster.ts";
import { ApiError, apiErrorFrom, hasCode, type Status } from "./errors.ts";
import { type ListOptions, listPages, typed } from "./list.ts";
import type { KubeObject, Resource } from "./object.ts";
import { collectionPath, withQuery } from "./path.ts";
import { METADATA } from "./verbs.ts";

export interface Observer {
  /** Objects that exist: each of them on every list, and then each as it changes. */
  present(objects: KubeObject[]): void | Promise<void>;
  deleted?(object: KubeObject): void | Promise<void>;
  /** A list is complete. Whatever it did not hold is gone, though no event may have said so. */
  listed?(uids: Set<string>): void | Promise<void>;
  /** It is tried again. */
  failed(error: unknown): void;
}

interface WatchEvent {
  type: "ADDED" | "MODIFIED" | "DELETED" | "BOOKMARK" | "ERROR";
  object: KubeObject & Status & { code?: number };
}

/** A list sets the peak memory of a process that then idles for weeks. */
const PAGE_BYTES = 500_000;
const WATCH_SECONDS = 600;
/** In request deadlines: 90 s by default. A healthy watch carries a bookmark every minute. */
const SILENCE = 3;
const LONGEST_BACKOFF_MS = 30_000;
/** An observer that falls this far behind, as when Redis is away, takes up the watch again where it stands. */
const BACKLOG_BYTES = 16_000_000;

/** Lists a kind and follows its changes until `signal` aborts. It keeps no objects, and never rejects. */
export async function observe(
  cluster: Cluster,
  resource: Resource,
  options: ListOptions & { signal: AbortSignal },
  observer: Observer,
): Promise<void> {
  const { signal } = options;
  let version: string | undefined;
  let failures = 0;
  while (!signal.aborted) {
    try {
      version ??= await relist(cluster, resource, options, observer);
      for await (const { type, object } of events(cluster, resource, options, version)) {
        if (type === "ERROR") throw new ApiError(object.code ?? 0, object.message ?? "the watch failed", object);
        if (type === "DELETED") await observer.deleted?.(typed(object, resource));
        else if (type !== "BOOKMARK") await observer.present([typed(object, resource)]);
        version = object.metadata.resourceVersion;
        failures = 0;
      }
    } catch (error) {
      if (signal.aborted) return;
      if (isOutOfHistory(error)) version = undefined;
      else observer.failed(error);
      failures++;
    }
    // Also after a clean end, so that a server which closes every watch at once makes no busy loop.
    const backoff = Math.min(250 * 2 ** failures, LONGEST_BACKOFF_MS) * (0.5 + Math.random() / 2);
    await sleep(backoff, undefined, { signal }).catch(() => undefined);
  }
}

/** The version is too old for the server, or after a restore of etcd, too new. */
function isOutOfHistory(error: unknown): boolean {
  const causes = hasCode(error, 504) ? error.status?.details?.causes : undefined;
  return hasCode(error, 410) || causes?.some(({ reason }) => reason === "ResourceVersionTooLarge") === true;
}

async function relist(cluster: Cluster, resource: Resource, options: ListOptions, observer: Observer): Promise<string> {
  const uids = new Set<string>();
  let version: string | undefined;
  for await (const { objects, resourceVersion } of listPages(cluster, resource, {
    ...options,
    pageBytes: PAGE_BYTES,
  })) {
    // The first page's: if the list had to start again, changes since then are still to be seen.
    version ??= resourceVersion;
    if (observer.listed) for (const { metadata } of objects) uids.add(metadata.uid);
    await observer.present(objects);
  }
  await observer.listed?.(uids);
  return version ?? "";
}

/** One watch request. It ends quietly when the server ends it or falls silent. */
async function* events(
  cluster: Cluster,
  resource: Resource,
  { namespace, labelSelector, fieldSelector, metadataOnly, signal }: ListOptions & { signal: AbortSignal },
  resourceVersion: string,
): AsyncGenerator<WatchEvent> {
  const { connection } = cluster;
  const timeoutSeconds = Math.round(WATCH_SECONDS * (0.5 + Math.random() / 2));
  const query = {
    watch: true,
    allowWatchBookmarks: true,
    resourceVersion,
    labelSelector,
    fieldSelector,
    timeoutSeconds,
  };
  const request = cluster.toWire({
    path: withQuery(collectionPath(resource, namespace), query),
    accept: metadataOnly ? METADATA : undefined,
  });

  const ended = new AbortController();
  const end = (): void => ended.abort();
  const silence = setTimeout(end, SILENCE * connection.requestTimeoutMs);
  signal.addEventListener("abort", end);
  const body = new PassThrough();
  const outcome = connection
    .send({
      ...request,
      headers: { ...request.headers, "accept-encoding": undefined },
      timeoutMs: 2 * WATCH_SECONDS * 1000,
      signal: ended.signal,
      onChunk(chunk) {
        silence.refresh();
        body.write(chunk);
        if (body.writableLength > BACKLOG_BYTES) end();
      },
    })
    .then((response) => (response.code === 200 ? undefined : apiErrorFrom(response.code, response.body.toString())))
    .catch((error: Error) => (ended.signal.aborted ? undefined : error))
    .finally(() => body.end());
  try {
    signal.throwIfAborted();
    for await (const line of createInterface({ input: body })) yield parseEvent(line);
    const error = await outcome;
    if (error) throw error;
  } finally {
    clearTimeout(silence);
    signal.removeEventListener("abort", end);
    end();
  }
}

function parseEvent(line: string): WatchEvent {
  try {
    return JSON.parse(line);
  } catch {
    // The parser's message quotes the line, which may hold a Secret.
    throw new ApiError(0, "the watch broke off in mid-event");
  }
}
