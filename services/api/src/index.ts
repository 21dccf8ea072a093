import { randomBytes } from "node:crypto";
import { fileURLToPath } from "node:url";
import staticFiles from "@fastify/static";
import { InputError } from "@kubesweep/policy";
import { type Backend, Pause, QueueRuns } from "@kubesweep/queue";
import type { Stop } from "@kubesweep/run";
import type { Runtime, Service } from "@kubesweep/service";
import { requireToken } from "./auth.ts";
import { restrictBrowsers } from "./browser-rules.ts";
import { addBullBoard } from "./bull-board.ts";
import { overviewReader } from "./overview.ts";
import { type Api, addRoutes } from "./routes.ts";

/** The build puts it beside the bundle. It holds no data, so it needs no token. */
const DASHBOARD = fileURLToPath(new URL("dashboard", import.meta.url));

/** The HTTP API and the dashboard. In the cluster it only reads policies and flips the pause; workers do the rest. */
export function api(settings: { token?: string }): Service {
  return async (runtime) => {
    const { http, log } = runtime;
    const given = settings.token?.trim();
    if (!given && !runtime.isLoopback) {
      throw new InputError(
        `Set KUBESWEEP_TOKEN to listen on ${runtime.settings.listen}: whoever reaches the API can delete all that the workers can.`,
      );
    }
    const token = given || randomBytes(24).toString("base64url");
    const backend = await runtime.openBackend({ patient: false });
    const clusters = runtime.openClusters();
    const pause = new Pause(backend.redis, clusters, runtime.settings.namespace);

    const parts: Api = {
      runs: new QueueRuns(backend),
      pause,
      overview: overviewReader(backend, clusters, pause),
      unexpected: (error) => problemFor(error, backend, log),
    };

    await http.register(async (site) => {
      restrictBrowsers(site, {});
      await site.register(staticFiles, { root: DASHBOARD, wildcard: false, decorateReply: false });
      await site.register(async (signedIn) => {
        await requireToken(signedIn, token);
        await signedIn.register(async (scope) => addRoutes(scope, parts));
        await signedIn.register((scope) => addBullBoard(scope, backend), { prefix: "/queues" });
      });
    });
    return {
      listening(url) {
        // Not in the log, which may be shipped elsewhere. A browser keeps the fragment to itself.
        if (!given)
          process.stderr.write(`Dashboard: ${url}/#token=${token}\nFor --remote: export KUBESWEEP_TOKEN=${token}\n`);
      },
    };
  };
}

function problemFor(error: Error, { redis }: Backend, log: Runtime["log"]): Stop {
  // A Redis that has stopped answering keeps its connection, and a broken one fails a command before its status changes.
  if (
    redis.status !== "ready" ||
    /^(Command timed out|Stream isn't writeable|Reached the max retries)/.test(error.message)
  ) {
    return { reason: "unreachable", message: "The service can't reach its Redis. Try again when that is back." };
  }
  if (/\bOOM\b/.test(error.message)) {
    return {
      reason: "unreachable",
      message: "The service's Redis is full. Raise its maxmemory, or lower --backup-limit.",
    };
  }
  log.error({ err: error }, "request failed");
  return { reason: "error", message: "The request failed. The service's log says why." };
}
