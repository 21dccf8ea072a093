import { setTimeout as sleep } from "node:timers/promises";
import { getObject, hasCode, NAMESPACES, patchObject } from "@kubesweep/kube";
import { type Run, recordAsDeleted } from "@kubesweep/run";
import { deliver, sinkRefusal } from "./cloud-event.ts";
import { LONGEST_BACKOFF_MS, type LookAgain, type ReconcileHost, report, stepBackoff } from "./host.ts";
import { clearOwnDelete } from "./own-delete.ts";
import { uninstallRelease } from "./release-step.ts";
import { CONDITIONAL_TTLS, type ConditionalTtl } from "./schema.ts";
import { BUSY, slots } from "./slots.ts";
import { deleteTargets } from "./target-step.ts";

/** Undefined when it is done. Each may run again after a crash. */
type Step = (host: ReconcileHost, cttl: ConditionalTtl) => Promise<LookAgain>;

const EVENT_FINALIZER = "cleaner.vtex.io/cloud-event-finalizer";

/** Sinks can hang for long, and must leave the worker room for every other policy and ConditionalTTL. */
const sinkSlots = slots(16);

const STEPS: Record<string, Step> = {
  "cleaner.vtex.io/target-finalizer": deleteTargets,
  "cleaner.vtex.io/release-finalizer": uninstallRelease,
  [EVENT_FINALIZER]: announce,
};

export const FINALIZERS = Object.keys(STEPS);

const LAST_TRIES = 3;
const WHILE_HALTED_MS = 5000;

/** Takes a deleted ConditionalTTL through its steps, in order, and removes each finalizer when its step is done. */
export async function finalize(host: ReconcileHost, deleted: ConditionalTtl): Promise<LookAgain> {
  // Deleted by hand, with finalizers pasted in or left by an evaluation that no longer holds.
  if (!deleted.status?.evaluationTime) {
    await setFinalizers(host, deleted, []);
    return undefined;
  }
  let cttl = deleted;
  const pending = FINALIZERS.filter((finalizer) => deleted.metadata.finalizers?.includes(finalizer));
  for (const [index, finalizer] of pending.entries()) {
    let saved: Run | undefined;
    if (await isNamespaceTerminating(host, cttl)) {
      if (finalizer === EVENT_FINALIZER) await announceBriefly(host, cttl);
    } else {
      let wait: LookAgain = (await host.halt()) && WHILE_HALTED_MS;
      if (wait === undefined && index === pending.length - 1) ({ wait, saved } = await clearOwnDelete(host, cttl));
      wait ??= await STEPS[finalizer]?.(host, cttl);
      // No event tells of its Namespace being deleted, which would then wait as long.
      if (wait !== undefined) return Math.min(wait, LONGEST_BACKOFF_MS);
    }
    cttl = await setFinalizers(host, cttl, pending.slice(index + 1));
    if (saved) await recordAsDeleted(host.store, saved);
  }
  return undefined;
}

/** Leaves exactly `ours` of our finalizers on this version of it, and those of others as they are. */
export async function setFinalizers(
  { cluster }: ReconcileHost,
  cttl: ConditionalTtl,
  ours: string[],
): Promise<ConditionalTtl> {
  const { finalizers: before = [], resourceVersion } = cttl.metadata;
  const finalizers = [...before.filter((finalizer) => !FINALIZERS.includes(finalizer)), ...ours];
  if (finalizers.length === before.length && finalizers.every((finalizer) => before.includes(finalizer))) return cttl;
  return (await patchObject(cluster, CONDITIONAL_TTLS, cttl.metadata, {
    metadata: { resourceVersion, finalizers },
  })) as ConditionalTtl;
}

/** Then everything in it goes anyway, the tenant's rights included, and it must not wait for us. */
async function isNamespaceTerminating({ cluster }: ReconcileHost, { metadata }: ConditionalTtl): Promise<boolean> {
  const namespace = await getObject(
    cluster,
    NAMESPACES,
    { name: metadata.namespace ?? "" },
    { metadataOnly: true },
  ).catch((error) => {
    if (!hasCode(error, 403)) throw error;
  });
  return namespace?.metadata.deletionTimestamp !== undefined;
}

async function announce(host: ReconcileHost, cttl: ConditionalTtl): Promise<LookAgain> {
  const sink = cttl.spec.cloudEventSink;
  if (!sink) return undefined;
  // Checked again: the spec can be edited after the evaluation.
  const failure = sinkRefusal(sink, host.allowedSinks) ?? (await sinkSlots(() => deliver(sink, cttl)));
  if (failure === BUSY) return stepBackoff(host, cttl);
  return failure
    ? report(host, cttl, { type: "Warning", reason: "EventDeliveryFailed", message: failure })
    : report(host, cttl, {
        type: "Normal",
        reason: "EventDelivered",
        message: `Delivered to ${new URL(sink).origin}.`,
      });
}

async function announceBriefly(host: ReconcileHost, cttl: ConditionalTtl): Promise<void> {
  for (let tries = 1; (await announce(host, cttl)) !== undefined && tries < LAST_TRIES; tries++) await sleep(500);
}
