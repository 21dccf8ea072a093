import { parseDocuments } from "@kubesweep/manifest";
import { InputError, parseDuration, validate, withSpec } from "@kubesweep/policy";
import type { Pause } from "@kubesweep/queue";
import { isSettled, type Runs, type Stop, stopFor } from "@kubesweep/run";
import type { FastifyError, FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { type Overview, ROUTES } from "./contract.ts";
import { API_ROOT, DEFAULT_PAGE, LARGEST_BODY_BYTES, LONGEST_WAIT_MS } from "./limits.ts";
import { openApiDocument } from "./openapi.ts";

export interface Api {
  runs: Runs;
  pause: Pause;
  overview(): Promise<Overview>;
  /** An error that is nobody's input: Redis away or full, or a bug. */
  unexpected(error: Error): Stop;
}

type Request = FastifyRequest<{ Params: { id: string }; Body?: string }>;
type Handler = (request: Request, reply: FastifyReply) => Promise<unknown>;

const STATUS: Partial<Record<Stop["reason"], number>> = {
  invalid: 400,
  "unknown-run": 404,
  conflict: 409,
  unreachable: 503,
};

export function addRoutes(scope: FastifyInstance, { runs, pause, overview, unexpected }: Api): void {
  const summary = ({ params }: Request) => runs.get(params.id, { limit: 0 });
  const handlers: Record<keyof typeof ROUTES, Handler> = {
    async submit({ query, body, headers, ip }, reply) {
      const { wait, action } = validate(ROUTES.submit.query, query);
      const submission = await runs.submit(withSpec(oneDocument(body), action ? { action } : {}), {
        idempotencyKey: headers["idempotency-key"]?.toString() || undefined,
        requestedBy: requester(headers["x-requested-by"]?.toString(), ip),
      });
      reply.header("location", `${API_ROOT}/runs/${submission.id}`);
      if (wait === undefined) return reply.code(202).send(submission);
      const reports = await Promise.all(
        submission.ids.map((id) => runs.get(id, { waitMs: waitMs(wait), limit: DEFAULT_PAGE })),
      );
      return reply
        .code(reports.every(({ state }) => isSettled(state)) ? 200 : 202)
        .send(reports.length > 1 ? reports : reports[0]);
    },
    list: ({ query }) => runs.list(validate(ROUTES.list.query, query)),
    get({ params, query }) {
      const { wait = "0", limit = DEFAULT_PAGE, ...rest } = validate(ROUTES.get.query, query);
      return runs.get(params.id, { ...rest, limit, waitMs: waitMs(wait) });
    },
    approve: (request) => runs.approve(request.params.id).then(() => summary(request)),
    cancel: (request) => runs.cancel(request.params.id).then(() => summary(request)),
    async restore({ params, body, headers, ip }, reply) {
      const { wait = true, ...asked } = validate(ROUTES.restore.body, body ? oneDocument(body) : {});
      const options = { ...asked, requestedBy: requester(headers["x-requested-by"]?.toString(), ip) };
      if (wait) return runs.restore(params.id, options);
      const submission = await runs.startRestore(params.id, options);
      return reply.header("location", `${API_ROOT}/runs/${submission.id}`).code(202).send(submission);
    },
    explain: ({ query }) => runs.explain(validate(ROUTES.explain.query, query)),
    paused: async () => ({ paused: await pause.isPaused() }),
    pause: () => pause.pause().then(() => ({ paused: true })),
    resume: () => pause.resume().then(() => ({ paused: false })),
    overview,
  };

  // JSON is YAML, and curl labels both as a form unless told otherwise.
  scope.removeAllContentTypeParsers();
  scope.addContentTypeParser("*", { parseAs: "string" }, (_, body, done) => done(null, body));
  scope.setErrorHandler((error: FastifyError, _, reply) => {
    const refused = error.statusCode !== undefined && error.statusCode < 500;
    const message =
      error.statusCode === 413
        ? `The body is over ${LARGEST_BODY_BYTES / 2 ** 20} MiB. Run it in process, or split it.`
        : error.message;
    const problem = stopFor(error) ?? (refused ? ({ reason: "invalid", message } as const) : unexpected(error));
    return reply.code((refused ? error.statusCode : STATUS[problem.reason]) ?? 500).send({ error: problem });
  });
  for (const [name, handler] of Object.entries(handlers)) {
    const { method, path } = ROUTES[name as keyof typeof ROUTES];
    scope.route({ method, url: API_ROOT + path, bodyLimit: LARGEST_BODY_BYTES, handler });
  }
  scope.get(`${API_ROOT}/openapi.json`, async () => openApiDocument());
}

function oneDocument(body = ""): object {
  const [first, ...others] = parseDocuments(body, "the request body");
  if (typeof first?.value !== "object" || Array.isArray(first.value) || others.length > 0)
    throw new InputError("The body must be one object, in JSON or YAML.");
  return first.value as object;
}

/** The token is shared, so a name is only what its sender says. The address is ours. */
function requester(claimed: string | undefined, ip: string): string {
  const name = new URLSearchParams(`name=${claimed ?? "api"}`).get("name") ?? "";
  return `${name.slice(0, 100)} from ${ip}`;
}

function waitMs(wait: string): number {
  return Math.min(parseDuration(wait), LONGEST_WAIT_MS);
}
