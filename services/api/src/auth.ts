import { createHmac, timingSafeEqual } from "node:crypto";
import cookie from "@fastify/cookie";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { API_ROOT } from "./limits.ts";

const COOKIE = "kubesweep_session";
const SESSION_MS = 12 * 3_600_000;

/**
 * Lets through to the routes of `scope` only the bearer token, or the cookie that it is exchanged for. The cookie is
 * signed with the token, so it works on every replica and ends when the token changes.
 */
export async function requireToken(scope: FastifyInstance, token: string): Promise<void> {
  const sign = (text: string): Buffer => createHmac("sha256", token).update(text).digest();
  const isEqual = (a: string, b: string): boolean => timingSafeEqual(sign(a), sign(b));
  const sessionUntil = (expiry: number): string => `${expiry}.${sign(`session ${expiry}`).toString("base64url")}`;
  const hasToken = ({ headers }: FastifyRequest): boolean =>
    isEqual(/^Bearer +(.*)$/i.exec(headers.authorization ?? "")?.[1] ?? "", token);
  const hasSession = ({ cookies }: FastifyRequest): boolean => {
    const session = cookies[COOKIE] ?? "";
    const expiry = Number.parseInt(session, 10);
    return expiry > Date.now() && isEqual(session, sessionUntil(expiry));
  };

  await scope.register(cookie);
  // Before the body is read.
  scope.addHook("onRequest", async (request, reply) => {
    reply.header("cache-control", "no-store");
    if (hasToken(request)) return;
    if (!hasSession(request)) {
      if (request.method === "GET" && request.headers["sec-fetch-mode"] === "navigate") return reply.redirect("/");
      reply.header("www-authenticate", "Bearer");
      return refuse(reply, 401, "The token is missing or wrong. Set KUBESWEEP_TOKEN to the service's token.");
    }
    // SameSite lets through other ports and subdomains of this site.
    if (request.method !== "GET" && request.method !== "HEAD" && !isSameOrigin(request)) {
      return refuse(reply, 403, "A request from another site changes nothing.");
    }
  });

  scope.get(`${API_ROOT}/session`, async (_, reply) => reply.code(204).send());
  scope.post(`${API_ROOT}/session`, async (request, reply) => {
    if (!hasToken(request)) return refuse(reply, 401, "Signing in takes the token.");
    const secure = request.headers.origin?.startsWith("https:") ?? false;
    const attributes = { httpOnly: true, sameSite: "strict", secure, path: "/", maxAge: SESSION_MS / 1000 } as const;
    return reply
      .setCookie(COOKIE, sessionUntil(Date.now() + SESSION_MS), attributes)
      .code(204)
      .send();
  });
  scope.delete(`${API_ROOT}/session`, async (_, reply) => reply.clearCookie(COOKIE, { path: "/" }).code(204).send());
}

/** Browsers send Sec-Fetch-Site only to HTTPS and loopback. */
function isSameOrigin({ headers }: FastifyRequest): boolean {
  const site = headers["sec-fetch-site"];
  const { origin = "" } = headers;
  return site ? site === "same-origin" : URL.canParse(origin) && new URL(origin).host === headers.host;
}

function refuse(reply: FastifyReply, code: number, message: string): FastifyReply {
  return reply.code(code).send({ error: { reason: "unauthorized", message } });
}
