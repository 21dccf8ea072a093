import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { createServer } from "node:https";
import type { Socket } from "node:net";
import { buffer } from "node:stream/consumers";
import { Pool } from "undici";
import type { Cluster } from "./cluster.ts";
import { createExchange, type Exchange, type RecordedRequest, type Upstream } from "./exchange.ts";
import type { Context, KubeconfigWriter } from "./kubeconfig.ts";
import { reservePort } from "./ports.ts";

/** A string matches the end of the path. */
export type Match =
  { method?: string; path?: string | RegExp; watch?: boolean } | ((request: RecordedRequest) => unknown);

export interface Interception {
  hits: number;
  remove(): void;
}

export interface FaultProxy {
  url: string;
  /** As the cluster's, pointed at the proxy. It ends TLS, so tokens pass through it and client certificates do not. */
  kubeconfig: KubeconfigWriter;
  /** What has arrived so far, in order. */
  requests(match?: Match): RecordedRequest[];
  /** The earliest interception that matches a request, and has turns left, handles it. */
  intercept(match: Match, handle: (exchange: Exchange) => unknown, options?: { times?: number }): Interception;
  /** The watches open now stay open and never send another byte. Later ones work. */
  silenceWatches(): void;
  /** Breaks every connection and refuses new ones. */
  down(): Promise<void>;
  up(): Promise<void>;
  /** Rejects if an interceptor threw, so that a fault which never happened cannot pass for one survived. */
  stop(): Promise<void>;
}

/** An HTTPS proxy in front of the API server. `defaults` go into the kubeconfigs that it writes. */
export async function startFaultProxy(cluster: Cluster, defaults: Context = {}): Promise<FaultProxy> {
  const port = await reservePort();
  const url = `https://127.0.0.1:${port}`;
  const pool = new Pool(cluster.url, { connect: { ca: cluster.ca }, bodyTimeout: 0 });
  const recorded: RecordedRequest[] = [];
  const interceptions = new Set<
    Interception & { match: Match; handle: (exchange: Exchange) => unknown; times: number }
  >();
  const mistakes: Error[] = [];
  let silenced = new Set<RecordedRequest>();

  async function serve(incoming: IncomingMessage, response: ServerResponse) {
    const gone = new AbortController();
    response.once("close", () => gone.abort());
    const body = await buffer(incoming);
    const request = record(incoming, body);
    recorded.push(request);

    const upstream: Upstream = (plain) => {
      const { host: _, connection: _connection, "transfer-encoding": _encoding, ...headers } = request.headers;
      if (plain) delete headers["accept-encoding"];
      const { method, url: path } = incoming;
      return pool.request({ method, path, headers, body, reset: false, signal: gone.signal });
    };
    const exchange = createExchange(request, response, upstream, () => silenced.has(request));
    const interception = [...interceptions].find(({ match, hits, times }) => hits < times && matches(match, request));
    if (!interception) return exchange.forward();

    interception.hits++;
    const actions: unknown[] = [];
    try {
      await interception.handle(noteActions(exchange, actions));
      await Promise.all(actions);
    } catch (error) {
      if (!gone.signal.aborted) mistakes.push(error);
      throw error;
    }
    if (actions.length === 0) await exchange.forward();
  }

  const server = createServer({ ...cluster.loopback, keepAliveTimeout: 120_000 }, (incoming, response) => {
    serve(incoming, response).catch(() => response.destroy());
  });

  const proxy: FaultProxy = {
    url,
    kubeconfig: (contexts = {}, options) =>
      cluster.kubeconfig(
        [contexts].flat().map((context) => ({ server: url, ...defaults, ...context })),
        options,
      ),
    requests: (match = {}) => recorded.filter((request) => matches(match, request)),
    intercept(match, handle, { times = Number.POSITIVE_INFINITY } = {}) {
      const interception = { match, handle, times, hits: 0, remove: () => void interceptions.delete(interception) };
      interceptions.add(interception);
      return interception;
    },
    silenceWatches() {
      silenced = new Set(proxy.requests({ watch: true }));
    },
    async down() {
      if (!server.listening) return;
      const closed = once(server.close(), "close");
      for (const socket of sockets) socket.destroy();
      await closed;
    },
    up: async () => void (await once(server.listen(port, "127.0.0.1"), "listening")),
    async stop() {
      await proxy.down();
      await pool.destroy();
      if (mistakes.length > 0) throw mistakes[0];
    },
  };
  // closeAllConnections() would miss those still in their TLS handshake.
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => sockets.add(socket.once("close", () => sockets.delete(socket))));
  await proxy.up();
  return proxy;
}

function record({ method, url, headers }: IncomingMessage, bytes: Buffer): RecordedRequest {
  const [path, query] = url.split("?");
  const text = bytes.toString();
  const body = text && headers["content-type"]?.includes("json") ? JSON.parse(text) : text || undefined;
  return { method, path, query: Object.fromEntries(new URLSearchParams(query)), headers, body, time: Date.now() };
}

function matches(match: Match, request: RecordedRequest): boolean {
  if (typeof match === "function") return Boolean(match(request));
  const isWatch = ["true", "1"].includes(request.query.watch);
  const { method = request.method, path = "", watch = isWatch } = match;
  const pathMatches = typeof path === "string" ? request.path.endsWith(path) : path.test(request.path);
  return pathMatches && method === request.method && watch === isWatch;
}

/** The same exchange, with the result of every action pushed to `actions`. */
function noteActions({ request, ...methods }: Exchange, actions: unknown[]): Exchange {
  const noting =
    (act) =>
    (...args) => {
      const result = act(...args);
      actions.push(result);
      return result;
    };
  return { request, ...Object.fromEntries(Object.entries(methods).map(([name, act]) => [name, noting(act)])) };
}
