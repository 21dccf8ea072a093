import { randomBytes } from "node:crypto";
import { InputError } from "@kubesweep/policy";
import { Pause, QueueRuns } from "@kubesweep/queue";
import type { Service } from "@kubesweep/service";
import { requireToken } from "./auth.ts";
import { overviewOf } from "./overview.ts";
import { addRoutes } from "./routes.ts";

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

    await http.register(async (signedIn) => {
      await requireToken(signedIn, token);
      await signedIn.register(async (scope) =>
        addRoutes(scope, {
          runs: new QueueRuns(backend),
          pause,
          overview: () => overviewOf(backend, clusters, pause),
          unexpected(error) {
            if (backend.redis.status !== "ready")
              return {
                reason: "unreachable",
                message: "The service can't reach its Redis. Try again when that is back.",
              };
            if (/\bOOM\b/.test(error.message))
              return {
                reason: "unreachable",
                message: "The service's Redis is full. Raise its maxmemory, or lower --backup-limit.",
              };
            log.error({ err: error }, "request failed");
            return { reason: "error", message: "The request failed. The service's log says why." };
          },
        }),
      );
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
