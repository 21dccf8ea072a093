/// <reference path="./undici-pool.d.ts" />
import { createSecureContext } from "node:tls";
import type { Dispatcher } from "undici";
// The package's main entry also loads fetch, WebSocket and caches, which we would pay for at every start.
import Pool from "undici/lib/dispatcher/pool.js";
import type { Credential } from "./credentials.ts";
import type { Endpoint } from "./kubeconfig.ts";
import { proxyFor } from "./proxy-variables.ts";

export interface WireRequest {
  method: string;
  path: string;
  headers: Record<string, string | string[] | undefined>;
  body?: string;
  /** For the whole answer. */
  timeoutMs: number;
  signal?: AbortSignal;
  /** Takes the body of a 200 as it arrives, in place of `WireResponse.body`. */
  onChunk?: (chunk: Buffer) => void;
}

export interface WireResponse {
  code: number;
  headers: Record<string, string | string[] | undefined>;
  headersAt: number;
  body: Buffer;
}

export class DeadlineError extends Error {}

const CONNECT_TIMEOUT_MS = 5000;
const NO_BODY = Buffer.alloc(0);

export interface Pools {
  requests: Dispatcher;
  /** Each holds a connection for minutes, so these have no limit. */
  watches: Dispatcher;
}

/**
 * Kept-alive connections to one server under one TLS identity. A handshake costs as much as ten requests, and with no
 * limit undici opens two connections for each request in flight.
 */
export async function openPools(
  { cluster }: Endpoint,
  { ca, cert, key }: Credential,
  connections: number,
): Promise<Pools> {
  const server = new URL(cluster.server);
  const tls = {
    secureContext: createSecureContext({ ca, cert, key }),
    servername: cluster.tlsServerName,
    rejectUnauthorized: !cluster.skipTLSVerify,
    timeout: CONNECT_TIMEOUT_MS,
  };
  const uri = cluster.proxyUrl || proxyFor(server);
  const proxy = uri && { uri, ...(await import("./proxy-agent.ts")) };
  const open = (limit?: number): Dispatcher => {
    const limits = { connections: limit, keepAliveTimeout: 60_000, headersTimeout: 0, bodyTimeout: 0 };
    if (!proxy) return new Pool(server.origin, { ...limits, connect: tls });
    return new proxy.ProxyAgent({
      ...limits,
      uri: proxy.uri,
      requestTls: tls,
      proxyTls: { timeout: CONNECT_TIMEOUT_MS },
    });
  };
  return { requests: open(connections), watches: open() };
}

/** One exchange, with no retry. Rejects unless the whole answer arrives in time. */
export function exchange(
  pool: Dispatcher,
  request: WireRequest,
  origin: string,
  prefix: string,
  authorization?: string,
): Promise<WireResponse> {
  const { method, body, timeoutMs, signal, onChunk } = request;
  const path = prefix + request.path;
  const headers = { authorization, "user-agent": "kubesweep", ...request.headers };
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    const response: WireResponse = { code: 0, headers: {}, headersAt: 0, body: NO_BODY };
    let controller: Dispatcher.DispatchController | undefined;
    let failure: Error | undefined;

    const release = (): void => {
      clearTimeout(deadline);
      signal?.removeEventListener("abort", onAbort);
    };
    const fail = (error: Error): void => {
      if (failure) return;
      failure = error;
      release();
      controller?.abort(error);
      reject(error);
    };
    const onAbort = (): void => fail(signal?.reason);
    const deadline = setTimeout(() => fail(new DeadlineError(`no answer within ${timeoutMs / 1000}s`)), timeoutMs);
    signal?.addEventListener("abort", onAbort);

    pool.dispatch(
      // Without `reset: false`, undici closes the connection after each DELETE that has a body.
      { origin, method, path, headers, body, reset: false, idempotent: false },
      {
        onRequestStart(started) {
          controller = started;
          if (failure) started.abort(failure);
        },
        onResponseStart(_, code, responseHeaders) {
          response.code = code;
          response.headers = responseHeaders;
          response.headersAt = Date.now();
        },
        onResponseData(_, chunk) {
          if (onChunk && response.code === 200) onChunk(chunk);
          else chunks.push(chunk);
        },
        onResponseEnd() {
          release();
          response.body = Buffer.concat(chunks);
          resolve(response);
        },
        onResponseError: (_, error) => fail(error),
      },
    );
  });
}
