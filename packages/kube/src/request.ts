import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import type { Connection } from "./connection.ts";
import { ApiError, apiErrorFrom, ClusterError, NotSentError } from "./errors.ts";
import { DeadlineError, type WireRequest, type WireResponse } from "./wire.ts";

export interface Answer<T> {
  value: T;
  bytes: number;
}

const ATTEMPTS = 4;
const FIRST_BACKOFF_MS = 100;
/** How long a request keeps obeying 429s before it gives up. */
const THROTTLED_PATIENCE_MS = 120_000;
const PROBE_TIMEOUT_MS = 3000;
const NEVER_CONNECTED =
  /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UNREACH|CONNECT_TIMEOUT|CERT|SIGNATURE|ERR_TLS|ERR_SSL|EPROTO/;

/**
 * Sends a request until it succeeds or is not worth another try. Throws a ClusterError when the whole cluster is at
 * fault, and an ApiError when only this request is. An abort stops a read at once, but a write only between attempts,
 * so that the caller learns what became of it.
 */
export async function requestJson<T>(
  connection: Connection,
  request: WireRequest,
  maySend?: () => boolean,
): Promise<Answer<T>> {
  const { signal } = request;
  const wire = request.method === "GET" ? request : { ...request, signal: undefined };
  const startedAt = performance.now();
  let failures = 0;
  let refreshed = false;
  for (let isFirst = true; ; isFirst = false) {
    let response: WireResponse | undefined;
    let error: unknown;
    try {
      response = await connection.throttle.run(() => connection.send(wire), signal, isFirst ? maySend : undefined);
      if (response.code < 300) {
        connection.throttle.speedUp();
        return await decode<T>(response);
      }
      error = apiErrorFrom(response.code, response.body.toString());
    } catch (thrown) {
      signal?.throwIfAborted();
      if (thrown instanceof ClusterError || thrown instanceof NotSentError) throw thrown;
      error = thrown;
    }

    const code = error instanceof ApiError ? error.code : 0;
    if (code === 401) {
      if (refreshed) throw unauthorized(connection);
      refreshed = true;
      continue;
    }
    if (code === 429) {
      connection.throttle.slowDown();
      if (performance.now() - startedAt > THROTTLED_PATIENCE_MS) throw error;
    } else if (code === 0 || code >= 500) {
      failures += isTimeout(error) ? ATTEMPTS - 1 : 1;
      await giveUpIfHopeless(connection, error as Error, failures);
    } else {
      throw error;
    }
    const backoff = FIRST_BACKOFF_MS * 2 ** (code === 429 ? 2 : failures) * (0.5 + Math.random() / 2);
    const retryAfter = Math.min(Number(response?.headers["retry-after"]) * 1000 || 0, THROTTLED_PATIENCE_MS);
    await sleep(retryAfter + backoff, undefined, { signal });
  }
}

async function decode<T>({ headers, body }: WireResponse): Promise<Answer<T>> {
  const plain = headers["content-encoding"] === "gzip" ? await promisify(gunzip)(body) : body;
  try {
    return { value: JSON.parse(plain.toString()), bytes: plain.length };
  } catch {
    // The parser's message quotes the body, which may hold a Secret.
    throw new ApiError(0, "the server's answer was not whole JSON");
  }
}

/** Before the last attempt, a probe tells a failing request from a failing cluster. */
async function giveUpIfHopeless(connection: Connection, error: Error, failures: number): Promise<void> {
  if (failures < ATTEMPTS - 1) return;
  const cause = causeOf(error);
  if (NEVER_CONNECTED.test(codeOf(error)) || (failures === ATTEMPTS - 1 && !(await answers(connection)))) {
    const { name, cluster } = connection.endpoint;
    throw new ClusterError(
      "unreachable",
      `Can't reach the cluster ${name} at ${cluster.server}: ${cause}. Check the network and the kubeconfig.`,
    );
  }
  if (failures >= ATTEMPTS) throw error instanceof ApiError ? error : new ApiError(0, cause);
}

/** Unlike `/version`, this fails when the server has lost its etcd. */
function answers(connection: Connection): Promise<boolean> {
  return connection.send({ method: "GET", path: "/livez", headers: {}, timeoutMs: PROBE_TIMEOUT_MS }).then(
    ({ code }) => code < 500,
    () => false,
  );
}

function unauthorized({ endpoint }: Connection): ClusterError {
  return new ClusterError(
    "unauthorized",
    `The cluster ${endpoint.name} rejected the credentials of ${endpoint.user.name}. They may have expired: sign in again.`,
  );
}

function codeOf(error: unknown): string {
  return String((error as NodeJS.ErrnoException).code);
}

function isTimeout(error: unknown): boolean {
  return error instanceof DeadlineError || codeOf(error) === "UND_ERR_CONNECT_TIMEOUT";
}

function causeOf(error: Error): string {
  return codeOf(error) === "ECONNREFUSED" ? "connection refused" : error.message || codeOf(error);
}
