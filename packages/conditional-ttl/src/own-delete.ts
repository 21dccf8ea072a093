import { refOf } from "@kubesweep/graph";
import { previewAlone, type Run } from "@kubesweep/run";
import { type LookAgain, type ReconcileHost, report } from "./host.ts";
import { type Request, requestFor, saveFirst } from "./runs.ts";
import { CONDITIONAL_TTLS, type ConditionalTtl } from "./schema.ts";

/** Not as the tenant, since it is kubesweep that deletes it. */
export function ownDeleteRequest(cttl: ConditionalTtl): Request {
  return requestFor(cttl, [refOf(cttl)], { message: "its TTL passed", areTerminating: true, part: "itself" });
}

/**
 * When its last finalizer goes, a ConditionalTTL takes whatever names it as owner. That is decided and saved like any
 * other cascade. Returns how long to wait, or else the run that saved its dependents, if it has any.
 */
export async function clearOwnDelete(
  host: ReconcileHost,
  cttl: ConditionalTtl,
): Promise<{ wait?: LookAgain; saved?: Run }> {
  const { cluster } = host;
  const request = ownDeleteRequest(cttl);
  // Evidence from since its delete will do, so that those which expire together share it.
  const deletedAt = Date.parse(cttl.metadata.deletionTimestamp ?? "") + 1000 + Date.now() - cluster.now();
  const { entries } = await previewAlone(cluster, request, CONDITIONAL_TTLS, cttl, Math.min(deletedAt, Date.now()));
  const blocked = (message: string): Promise<LookAgain> =>
    report(host, cttl, { type: "Warning", reason: "DeleteBlocked", message });

  const kept = entries.find(({ outcome }) => outcome === "kept");
  if (kept) return { wait: await blocked(`This ConditionalTTL stays: ${kept.message}.`) };
  if (entries.length === 1) return {};
  const saving = await saveFirst(host, cttl, request, entries);
  if ("run" in saving) return { saved: saving.run };
  if (saving.failure) await blocked(`What this ConditionalTTL owns could not be saved: ${saving.failure}`);
  return { wait: saving.wait };
}
