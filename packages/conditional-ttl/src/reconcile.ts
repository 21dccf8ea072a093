import { deleteObject, getObject, type ObjectName, postEvent, writeStatus } from "@kubesweep/kube";
import { readyCondition, timestamp } from "@kubesweep/policy";
import { evaluate } from "./evaluate.ts";
import { FINALIZERS, finalize, setFinalizers } from "./finalize.ts";
import type { LookAgain, ReconcileHost } from "./host.ts";
import { CONDITIONAL_TTLS, type ConditionalTtl } from "./schema.ts";

/**
 * Takes a ConditionalTTL one step on, from what the cluster says now. Every write is conditional on the version that
 * was read, so a 409 means: call again.
 */
export async function reconcileConditionalTtl(host: ReconcileHost, name: ObjectName): Promise<LookAgain> {
  const { cluster } = host;
  let cttl = (await getObject(cluster, CONDITIONAL_TTLS, name)) as ConditionalTtl | undefined;
  if (!cttl) return undefined;
  if (cttl.metadata.deletionTimestamp) return finalize(host, cttl);

  const { lookAgain, targets, ...ready } = await evaluate(host, cttl);
  const before = cttl.status?.conditions;
  const condition = readyCondition(before, { ...ready, observedGeneration: cttl.metadata.generation }, cluster.now());
  // With no targets, this also withdraws an evaluation that a crash kept from being acted on.
  const evaluationTime = targets && timestamp(cluster.now());
  cttl = await writeStatus(cluster, CONDITIONAL_TTLS, cttl, { conditions: [condition], evaluationTime, targets });
  if (ready.status === "False" && before?.[0]?.message !== condition.message) {
    await postEvent(cluster, cttl, {
      type: "Warning",
      reason: ready.reason,
      message: ready.message,
      key: ready.message,
    });
  }
  if (!targets) return lookAgain;

  // Only now, so that deleting one by hand touches nothing else.
  cttl = await setFinalizers(host, cttl, FINALIZERS);
  await deleteObject(cluster, CONDITIONAL_TTLS, cttl.metadata, { propagationPolicy: "Background" });
  return 0;
}
