import { once } from "node:events";
import { type IncomingMessage, request as overHttp } from "node:http";
import { request as overHttps } from "node:https";
import { text } from "node:stream/consumers";

export interface Sent {
  method: string;
  headers: Record<string, string | undefined>;
  body?: string;
  /** Of silence. 0 waits for ever. */
  timeoutMs: number;
}

/** One exchange on Node's own client: fetch takes longer to load than a small run takes, and gives up after 5 minutes. */
export async function send(
  url: string,
  { method, headers, body, timeoutMs }: Sent,
): Promise<{ code: number; json?: unknown }> {
  const given = Object.fromEntries(Object.entries(headers).filter(([, value]) => value !== undefined));
  const request = (url.startsWith("https:") ? overHttps : overHttp)(url, { method, headers: given });
  request.setTimeout(timeoutMs, () => request.destroy(new Error(`no answer within ${timeoutMs / 1000}s`)));
  // A server that refuses a large body answers, and hangs up on the rest of it.
  request.on("error", () => undefined);
  const [response] = (await once(request.end(body), "response")) as [IncomingMessage];
  const answer = await text(response);
  const isJson = response.headers["content-type"]?.startsWith("application/json");
  return { code: response.statusCode ?? 0, json: isJson ? JSON.parse(answer) : undefined };
}
