import type { IncomingHttpHeaders, ServerResponse } from "node:http";
import type { Dispatcher } from "undici";
import type { Json } from "./api.ts";

export interface RecordedRequest {
  method: string;
  /** Without the query. */
  path: string;
  query: Record<string, string>;
  headers: IncomingHttpHeaders;
  /** Parsed if it is JSON. */
  body: Json;
  /** When it arrived, in epoch milliseconds. */
  time: number;
  /** Set once an answer has begun. */
  status?: number;
}

/** What an interceptor can do with a request. If it does none of these, the request is forwarded when it returns. */
export interface Exchange {
  request: RecordedRequest;
  /** Answers without asking the API server. The body is a failure `Status` unless given. */
  respond(status: number, body?: Json, headers?: Record<string, string>): void;
  /** Never answers. */
  hang(): void;
  /** Breaks the connection before the API server hears of the request. */
  drop(): void;
  /** Lets the API server act, then breaks the connection in place of its answer. */
  dropResponse(): Promise<void>;
  /** Sends half of the real body, then breaks the connection. */
  truncate(): Promise<void>;
  /** Edits the real JSON body, in place or by returning another. */
  rewrite(edit: (body: Json) => Json): Promise<void>;
  /** Streams the real answer through. */
  forward(): Promise<void>;
}

/** Sends the request on to the API server. `plain` asks for a body that is not compressed. */
export type Upstream = (plain?: boolean) => Promise<Dispatcher.ResponseData>;

export function createExchange(
  request: RecordedRequest,
  response: ServerResponse,
  upstream: Upstream,
  isSilenced: () => boolean,
): Exchange {
  const begin = (status: number, headers: IncomingHttpHeaders) => {
    const { connection: _, "transfer-encoding": _encoding, "content-length": _length, ...endToEnd } = headers;
    request.status = status;
    return response.writeHead(status, endToEnd);
  };

  return {
    request,
    respond(status, body = failure(status), headers = {}) {
      const isText = typeof body === "string";
      begin(status, { "content-type": isText ? "text/plain" : "application/json", ...headers });
      response.end(isText ? body : JSON.stringify(body));
    },
    hang() {},
    drop: () => void response.destroy(),
    async dropResponse() {
      await (await upstream()).body.dump();
      response.destroy();
    },
    async truncate() {
      const { statusCode, headers, body } = await upstream(true);
      const bytes = await body.bytes();
      begin(statusCode, headers).write(bytes.subarray(0, bytes.length >> 1), () => response.destroy());
    },
    async rewrite(edit) {
      const { statusCode, headers, body } = await upstream(true);
      const real = await body.json();
      const edited = (await edit(real)) ?? real;
      begin(statusCode, headers).end(JSON.stringify(edited));
    },
    async forward() {
      const { statusCode, headers, body } = await upstream();
      begin(statusCode, headers).flushHeaders();
      for await (const chunk of body) if (!isSilenced()) response.write(chunk);
      if (!isSilenced()) response.end();
    },
  };
}

function failure(code: number) {
  return { kind: "Status", apiVersion: "v1", status: "Failure", code, message: `the fault proxy answered ${code}` };
}
