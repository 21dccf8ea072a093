import { grantAdvice } from "@kubesweep/graph";
import { type Run, recordAsDeleted } from "@kubesweep/run";
import { uninstall } from "./helm.ts";
import { type LookAgain, type ReconcileHost, report, stepBackoff, tenantCluster } from "./host.ts";
import { blockedMessage, planRelease } from "./release.ts";
import { saveFirst } from "./runs.ts";
import type { ConditionalTtl } from "./schema.ts";
import { BUSY, slots } from "./slots.ts";

/** Helm can hang for long, and must leave the worker room for every other policy and ConditionalTTL. */
const helmSlots = slots(8);

/** Decides and saves what Helm would delete, and only then calls it. Undefined when the release is gone. */
export async function uninstallRelease(host: ReconcileHost, cttl: ConditionalTtl): Promise<LookAgain> {
  const { release, delete: wanted } = cttl.spec.helm ?? {};
  if (!release || !wanted) return undefined;
  const warn = (reason: string, message: string): Promise<LookAgain> =>
    report(host, cttl, { type: "Warning", reason, message });

  const plan = await planRelease(host.cluster, cttl, release, host.tenantAccount);
  if (plan.blockers.length > 0) return warn("HelmUninstallBlocked", `${blockedMessage(release, plan)}.`);
  if (plan.failure) return warn("HelmUninstallFailed", plan.failure);
  let saved: Run | undefined;
  if (plan.request) {
    const saving = await saveFirst(host, cttl, plan.request, plan.entries);
    if ("wait" in saving) {
      if (saving.failure) await warn("HelmUninstallFailed", `The release could not be saved: ${saving.failure}`);
      return saving.wait;
    }
    saved = saving.run;
  }

  const tenant = tenantCluster(host, cttl);
  const outcome = await helmSlots(() => uninstall(tenant, cttl.metadata.namespace ?? "", release));
  if (outcome === BUSY) return stepBackoff(host, cttl);
  if ("message" in outcome) {
    const advice = outcome.message.includes("forbidden") ? grantAdvice(tenant) : "";
    return warn(
      outcome.result === "setup-failed" ? "HelmSetupFailed" : "HelmUninstallFailed",
      outcome.message + advice,
    );
  }
  if (outcome.result === "uninstalled" && saved) await recordAsDeleted(host.store, saved);
  const message =
    outcome.result === "absent"
      ? `The release ${release} was already gone.`
      : `Uninstalled the release ${release}.${saved ? ` Undo: kubesweep restore ${saved.id}` : ""}`;
  return report(host, cttl, { type: "Normal", reason: "HelmReleaseUninstalled", message });
}
