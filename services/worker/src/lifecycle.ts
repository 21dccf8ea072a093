import { CONDITIONAL_TTLS, conditionalTtlForecasts, reconcileConditionalTtl } from "@kubesweep/conditional-ttl";
import { hasCode, loadCatalog, provesAbsent } from "@kubesweep/kube";
import { type Backend, type Call, type CallResult, QueueRuns, type Subject } from "@kubesweep/queue";
import { explain, type Host, haltOf, type RunRequest, startRun, stopFor } from "@kubesweep/run";
import type { Runtime } from "@kubesweep/service";
import { reconcilePolicy } from "./policies/reconcile.ts";

export interface Lifecycle {
  reconcile(subject: Subject): Promise<void>;
  answer(call: Call): Promise<CallResult<unknown>>;
}

const AFTER_CHANGE_MS = 100;
const AFTER_ERROR_MS = 5000;

/** The handlers of the queue `lifecycle`. */
export function lifecycle({ settings, log }: Runtime, host: Host, backend: Backend, allowedSinks: string[]): Lifecycle {
  const { agenda, queues } = backend;
  const tenantAccount = settings.tenantServiceAccount;
  const common = {
    ...host,
    agenda,
    tenantAccount,
    allowedSinks,
    halt: () => haltOf(host),
    startRun: async (request: RunRequest) => queues.dispatch(await startRun(host.store, request)),
  };

  async function isServed({ kind }: Subject): Promise<boolean> {
    const { resources } = await loadCatalog(await host.clusters.get(), { fresh: true });
    return resources.some((resource) => resource.kind === kind);
  }

  async function step(subject: Subject): Promise<number | undefined> {
    try {
      if (subject.kind !== CONDITIONAL_TTLS.kind) return await reconcilePolicy(common, subject);
      return await reconcileConditionalTtl({ ...common, cluster: await host.clusters.get() }, subject);
    } catch (error) {
      if (hasCode(error, 409) || provesAbsent(error, subject.name)) return AFTER_CHANGE_MS;
      // Any other 404 may be a proxy's, and nothing else would wake a schedule that was dropped for it.
      if (hasCode(error, 404) && !(await isServed(subject))) return undefined;
      log.warn({ ...subject, error: (error as Error).message }, "could not reconcile");
      return AFTER_ERROR_MS;
    }
  }

  return {
    async reconcile(subject) {
      await agenda.begin(subject);
      const lookAgain = await step(subject);
      if (lookAgain !== undefined) await agenda.wake([subject], lookAgain);
    },
    async answer(call) {
      try {
        if (call.type === "explain")
          return {
            value: await explain(host, call.question, { moreForecasts: conditionalTtlForecasts, tenantAccount }),
          };
        return { value: await new QueueRuns(backend).restore(call.id, call.options) };
      } catch (error) {
        return { problem: stopFor(error) ?? { reason: "error", message: (error as Error).message } };
      }
    },
  };
}
