import { refOf } from "@kubesweep/graph";
import { previewAlone, type Run } from "@kubesweep/run";
import type { Evaluation } from "./evaluate.ts";
import { type ReconcileHost, retryPeriod } from "./host.ts";
import { requestFor, saveFirst } from "./runs.ts";
import { CONDITIONAL_TTLS, type ConditionalTtl } from "./schema.ts";

/** Many expire together, and share what they read within this time. */
const SHARED_MS = 2000;

/**
 * A ConditionalTTL's own delete takes whatever names it as owner, so that is decided and saved like any other cascade.
 * Returns what it must wait for, or else the run that saved its dependents, if it has any.
 */
export async function clearOwnDelete(
  host: ReconcileHost,
  cttl: ConditionalTtl,
): Promise<{ waiting?: Evaluation; saved?: Run }> {
  const { cluster } = host;
  // Not as the tenant, since it is kubesweep that deletes it.
  const request = requestFor(cttl, [refOf(cttl)], {
    message: "its TTL passed and its conditions held",
    part: "itself",
  });
  const notBefore = Math.max(
    Date.now() - SHARED_MS,
    Date.parse(cttl.metadata.creationTimestamp) + 1000 + Date.now() - cluster.now(),
  );
  const { entries } = await previewAlone(cluster, request, CONDITIONAL_TTLS, cttl, Math.min(notBefore, Date.now()));
  const waiting = (reason: string, why: string, lookAgain: number): { waiting: Evaluation } => ({
    waiting: { status: "True", reason, message: `The conditions hold, but ${why}.`, lookAgain },
  });

  const kept = entries.find(({ outcome }) => outcome === "kept");
  if (kept) return waiting("Kept", `this ConditionalTTL stays: ${kept.message}`, retryPeriod(cttl));
  if (entries.length === 1) return {};
  const saving = await saveFirst(host, cttl, request, entries);
  if ("run" in saving) return { saved: saving.run };
  return waiting("Saving", `what it owns is not saved yet${saving.failure ? `: ${saving.failure}` : ""}`, saving.wait);
}
