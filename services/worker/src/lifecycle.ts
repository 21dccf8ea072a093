import { CONDITIONAL_TTLS, conditionalTtlClaims, reconcileConditionalTtl } from "@kubesweep/conditional-ttl";
import { brakeOf, explain, type Host, problemOf, type RunRequest, restore, startRun } from "@kubesweep/engine";
import { hasCode } from "@kubesweep/kube";
import type { Backend, Call, CallResult, Subject } from "@kubesweep/queue";
import type { Runtime } from "@kubesweep/service";
import { reconcilePolicy } from "./policies/reconcile.ts";

export interface Lifecycle {
  reconcile(subject: Subject): Promise<void>;
  answer(call: Call): Promise<CallResult<unknown>>;
}

const AFTER_ERROR_MS = 10_000;

/** The handlers of the queue `lifecycle`. */
export function lifecycle(
  { settings, log }: Runtime,
  host: Host,
  { agenda, queues }: Backend,
  allowedSinks: string[],
): Lifecycle {
  const tenantAccount = settings.tenantServiceAccount;
  const common = {
    ...host,
    agenda,
    tenantAccount,
    allowedSinks,
    brake: () => brakeOf(host),
    startRun: async (request: RunRequest) => queues.dispatch(await startRun(host.store, request)),
  };

  async function step(subject: Subject): Promise<number | undefined> {
    try {
      if (subject.kind !== CONDITIONAL_TTLS.kind) return await reconcilePolicy(common, subject);
      return await reconcileConditionalTtl({ ...common, cluster: await host.clusters.get() }, subject);
    } catch (error) {
      if (hasCode(error, 409)) return 0;
      // Gone in mid-step, or its CRD is. The watcher wakes it if it comes back.
      if (hasCode(error, 404)) return undefined;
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
          return { value: await explain(host, call.question, { findClaims: conditionalTtlClaims, tenantAccount }) };
        const value = await restore(host, call.id, call.options);
        if (!call.options.dryRun) log.info({ run: call.id, ...value.counts }, "restored");
        return { value };
      } catch (error) {
        return { problem: problemOf(error) ?? { reason: "error", message: (error as Error).message } };
      }
    },
  };
}
