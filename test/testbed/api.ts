import { Pool } from "undici";
import { until } from "./poll.ts";

/** Whatever the API server sent: tests read any field of any kind. */
// biome-ignore lint/suspicious/noExplicitAny: the testbed has no schema for the objects that it carries
export type Json = any;

export interface Call {
  body?: Json;
  headers?: Record<string, string>;
  /** Sends the request as someone else. */
  token?: string;
}

/** Raw requests. It shares no code with the product, so that a fault there cannot hide itself. */
export interface Api {
  /** Resolves with any status but 429, which a fresh CRD answers for a moment. */
  request(method: string, path: string, call?: Call): Promise<{ status: number; body: Json }>;
  /** Resolves with the body of a 2xx, and throws an error with a `status` otherwise. */
  call(method: string, path: string, call?: Call): Promise<Json>;
  close(): Promise<void>;
}

export function connectApi(url: string, ca: string, defaultToken: string): Api {
  const pool = new Pool(url, { connections: 32, connect: { ca } });

  const request: Api["request"] = (method, path, { body, headers, token = defaultToken } = {}) =>
    until(`${method} ${path} to be let in`, async () => {
      const response = await pool.request({
        method,
        path,
        headers: { authorization: `Bearer ${token}`, "content-type": "application/json", ...headers },
        body: body && JSON.stringify(body),
        reset: false,
      });
      const text = await response.body.text();
      if (response.statusCode === 429) return undefined;
      const isJson = response.headers["content-type"]?.includes("json");
      return { status: response.statusCode, body: isJson ? JSON.parse(text) : text };
    });

  return {
    request,
    async call(method, path, call) {
      const { status, body } = await request(method, path, call);
      if (status < 300) return body;
      throw Object.assign(new Error(`${method} ${path}: ${status} ${body.message ?? body}`), { status });
    },
    close: () => pool.destroy(),
  };
}
