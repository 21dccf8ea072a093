import { ServerClock } from "./clock.ts";
import { type Credential, Credentials } from "./credentials.ts";
import { KubeconfigError } from "./errors.ts";
import type { Endpoint } from "./kubeconfig.ts";
import { type Budget, Throttle } from "./throttle.ts";
import { exchange, openPools, type Pools, type WireRequest, type WireResponse } from "./wire.ts";

export const DEFAULT_CONCURRENCY = 32;

export interface ConnectionOptions {
  /** Requests in flight. */
  concurrency?: number;
  /** The request budget for a server; none by default. */
  budget?: (server: string) => Budget | undefined;
  /** The deadline of each request; 30 s by default. */
  requestTimeoutMs?: number;
  /** Called for each exchange, retries included. `code` is 0 when no answer came. */
  onResponse?: (method: string, code: number) => void;
}

/** What all identities on one endpoint share: sockets, credentials, the throttle and the server's clock. */
export class Connection {
  readonly endpoint: Endpoint;
  readonly clock = new ServerClock();
  readonly throttle: Throttle;
  readonly concurrency: number;
  readonly requestTimeoutMs: number;
  /** Compression costs the server more than it saves when the bytes don't leave the machine. */
  readonly compresses: boolean;
  readonly #origin: string;
  /** A server may be served under a path. */
  readonly #prefix: string;
  readonly #credentials: Credentials;
  readonly #onResponse: ConnectionOptions["onResponse"];
  #pools: { credential: Credential; opened: Promise<Pools> } | undefined;

  constructor(endpoint: Endpoint, options: ConnectionOptions) {
    const { server, disableCompression } = endpoint.cluster;
    if (!/^https?:\/\//.test(server) || !URL.canParse(server)) {
      throw new KubeconfigError(`The server of ${endpoint.name} is "${server}". Write it as https://HOST:PORT.`);
    }
    this.endpoint = endpoint;
    const { origin, hostname, pathname } = new URL(server);
    this.#origin = origin;
    this.#prefix = pathname.replace(/\/$/, "");
    this.#credentials = new Credentials(endpoint);
    this.#onResponse = options.onResponse;
    this.concurrency = options.concurrency ?? DEFAULT_CONCURRENCY;
    this.requestTimeoutMs = options.requestTimeoutMs ?? 30_000;
    this.throttle = new Throttle(this.concurrency, options.budget?.(server));
    this.compresses = !disableCompression && !["127.0.0.1", "[::1]"].includes(hostname);
  }

  /** One authenticated exchange. A 401 makes the next one fetch its credential again. */
  async send(request: WireRequest): Promise<WireResponse> {
    const credential = await this.#credentials.get();
    const { requests, watches } = await this.#poolsFor(credential);
    request.signal?.throwIfAborted();
    const sentAt = Date.now();
    // Like kubectl, send no credential over plain HTTP.
    const authorization = this.#origin.startsWith("https:") ? credential.authorization : undefined;
    let code = 0;
    try {
      const response = await exchange(
        request.onChunk ? watches : requests,
        request,
        this.#origin,
        this.#prefix,
        authorization,
      );
      code = response.code;
      this.clock.observe(String(response.headers.date), sentAt, response.headersAt);
      if (code === 401) this.#credentials.reject(credential);
      return response;
    } finally {
      this.#onResponse?.(request.method, code);
    }
  }

  credential(): Promise<Credential> {
    return this.#credentials.get();
  }

  /** Ends every request in flight. */
  async close(): Promise<void> {
    const pools = this.#pools;
    this.#pools = undefined;
    await eachOf(pools?.opened, "destroy");
  }

  #poolsFor(credential: Credential): Promise<Pools> {
    const old = this.#pools;
    if (old?.credential === credential) return old.opened;
    const reusable =
      old && sameBytes(old.credential.cert, credential.cert) && sameBytes(old.credential.ca, credential.ca);
    if (!reusable) void eachOf(old?.opened, "close");
    this.#pools = {
      credential,
      opened: reusable ? old.opened : openPools(this.endpoint, credential, this.concurrency),
    };
    return this.#pools.opened;
  }
}

function sameBytes(a: Buffer | undefined, b: Buffer | undefined): boolean {
  return a && b ? a.equals(b) : a === b;
}

async function eachOf(opened: Promise<Pools> | undefined, end: "close" | "destroy"): Promise<void> {
  await opened?.then((pools) => Promise.all(Object.values(pools).map((pool) => pool[end]()))).catch(() => undefined);
}
