/// <reference path="./undici-pool.d.ts" />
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

/** Kept-alive connections to one server under one TLS identity. */
export async function openPool({ cluster }: Endpoint, { ca, cert, key }: Credential): Promise<Dispatcher> {
  const server = new URL(cluster.server);
  const tls = {
    ca,
    cert,
    key,
    servername: cluster.tlsServerName,
    rejectUnauthorized: !cluster.skipTLSVerify,
    timeout: CONNECT_TIMEOUT_MS,
  };
  const limits = { keepAliveTimeout: 60_000, headersTimeout: 0, bodyTimeout: 0 };
  const proxy = cluster.proxyUrl || proxyFor(server);
  if (!proxy) return new Pool(server.origin, { ...limits, connect: tls });
  const { ProxyAgent } = await import("./proxy-agent.ts");
  return new ProxyAgent({ ...limits, uri: proxy, requestTls: tls, proxyTls: { timeout: CONNECT_TIMEOUT_MS } });
}

/** One exchange, with no retry. Rejects unless the whole answer arrives in time. */
export function exchange(pool: Dispatcher, origin: string, request: WireRequest): Promise<WireResponse> {
  const { method, path, headers, body, timeoutMs, signal, onChunk } = request;
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let head: Omit<WireResponse, "body">;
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
          head = { code, headers: responseHeaders, headersAt: Date.now() };
        },
        onResponseData(_, chunk) {
          if (onChunk && head.code === 200) onChunk(chunk);
          else chunks.push(chunk);
        },
        onResponseEnd() {
          release();
          resolve({ ...head, body: Buffer.concat(chunks) });
        },
        onResponseError: (_, error) => fail(error),
      },
    );
  });
}
