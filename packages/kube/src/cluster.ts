import QuickLRU from "quick-lru";
import { Connection, type ConnectionOptions } from "./connection.ts";
import { type KubeconfigOptions, loadEndpoint } from "./kubeconfig.ts";
import { type Answer, requestJson } from "./request.ts";
import type { WireRequest } from "./wire.ts";

export interface ApiRequest {
  method?: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  path: string;
  accept?: string;
  contentType?: string;
  body?: unknown;
  signal?: AbortSignal;
  /** Asked just before the first attempt. A no is a NotSentError. */
  maySend?: () => boolean;
}

export interface ClusterOptions extends KubeconfigOptions, ConnectionOptions {
  /** The user to impersonate. */
  as?: string;
  /** For a short-lived process: each context is read once, so the kubeconfig may be a pipe. */
  readsOnce?: boolean;
}

const CACHE_MS = 60_000;
const REREAD_MS = 2000;

/** One identity on one API server. */
export class Cluster {
  readonly connection: Connection;
  readonly impersonated: string | undefined;
  readonly #cache: QuickLRU<string, Promise<unknown>>;

  constructor(
    connection: Connection,
    impersonated?: string,
    cache = new QuickLRU<string, Promise<unknown>>({ maxSize: 10_000, maxAge: CACHE_MS }),
  ) {
    this.connection = connection;
    this.impersonated = impersonated;
    this.#cache = cache;
  }

  /** The kubeconfig context. */
  get name(): string {
    return this.connection.endpoint.name;
  }

  get server(): string {
    return this.connection.endpoint.cluster.server;
  }

  /** The API server's clock, in epoch milliseconds; ours until it has answered once. */
  now(): number {
    return this.connection.clock.now();
  }

  /** The same connections and budget, acting as `user`. */
  as(user: string | undefined): Cluster {
    return user === undefined ? this : new Cluster(this.connection, user, this.#cache);
  }

  request<T>(request: ApiRequest): Promise<Answer<T>> {
    return requestJson<T>(this.connection, this.toWire(request), request.maySend);
  }

  toWire({ method = "GET", path, accept, contentType, body, signal }: ApiRequest): WireRequest {
    const { compresses, endpoint, requestTimeoutMs } = this.connection;
    const headers = {
      accept: accept ?? "application/json",
      "accept-encoding": compresses && method === "GET" ? "gzip" : undefined,
      "content-type": body === undefined ? undefined : (contentType ?? "application/json"),
      "impersonate-user": this.impersonated ?? endpoint.user.impersonateUser ?? undefined,
      "impersonate-group": this.impersonated ? undefined : endpoint.user.impersonateGroups,
    };
    return { method, path, headers, body: JSON.stringify(body), timeoutMs: requestTimeoutMs, signal };
  }

  /** Remembers an answer for a minute, for this identity. A failure, or what `keep` refuses, is never remembered. */
  cached<T>(name: string, load: () => Promise<T>, keep: (value: T) => boolean = () => true): Promise<T> {
    const key = `${name}\n${this.impersonated ?? ""}`;
    const known = this.#cache.get(key);
    if (known) return known as Promise<T>;
    const loading = load();
    this.#cache.set(key, loading);
    loading.then(
      (value) => keep(value) || this.#cache.delete(key),
      () => this.#cache.delete(key),
    );
    return loading;
  }

  /** Drops what `cached` remembers under names that start with `prefix`, for every identity. */
  forget(prefix: string): void {
    for (const key of [...this.#cache.keys()]) if (key.startsWith(prefix)) this.#cache.delete(key);
  }
}

/** The clusters of a kubeconfig, by context. A context whose entry has changed gets new connections. */
export class Clusters {
  readonly #options: ClusterOptions;
  readonly #open = new Map<string, { fingerprint: string; cluster: Cluster }>();
  readonly #recent: QuickLRU<string, Cluster>;

  constructor(options: ClusterOptions = {}) {
    this.#options = options;
    this.#recent = new QuickLRU({ maxSize: 1000, maxAge: options.readsOnce ? undefined : REREAD_MS });
  }

  async get(context = this.#options.context): Promise<Cluster> {
    const recent = this.#recent.get(context ?? "");
    if (recent) return recent;
    const endpoint = await loadEndpoint({ kubeconfig: this.#options.kubeconfig, context });
    const fingerprint = JSON.stringify(endpoint);
    let known = this.#open.get(endpoint.name);
    if (known?.fingerprint !== fingerprint) {
      // The old connections are left to finish their requests and idle out.
      known = { fingerprint, cluster: new Cluster(new Connection(endpoint, this.#options), this.#options.as) };
      this.#open.set(endpoint.name, known);
    }
    this.#recent.set(context ?? "", known.cluster).set(endpoint.name, known.cluster);
    return known.cluster;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#open.values()].map(({ cluster }) => cluster.connection.close()));
  }
}
