import type { FastifyInstance } from "fastify";

const ONLY_OUR_OWN = {
  "default-src": "'none'",
  "script-src": "'self'",
  "style-src": "'self'",
  "img-src": "'self'",
  "connect-src": "'self'",
  "base-uri": "'none'",
  "form-action": "'none'",
  "frame-ancestors": "'none'",
};

/** Tells browsers that the answers of `scope` load nothing from elsewhere, run no inline script and go in no frame. */
export function restrictBrowsers(scope: FastifyInstance, directives: Record<string, string>): void {
  const policy = Object.entries({ ...ONLY_OUR_OWN, ...directives }).map((directive) => directive.join(" "));
  scope.addHook("onRequest", async (_, reply) => {
    reply.headers({
      "content-security-policy": policy.join("; "),
      "x-frame-options": "DENY",
      "x-content-type-options": "nosniff",
      "cross-origin-resource-policy": "same-origin",
      "referrer-policy": "same-origin",
    });
  });
}
