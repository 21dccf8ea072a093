import { setTimeout as sleep } from "node:timers/promises";
import { grantAdvice } from "@kubesweep/engine";
import { type EventDetails, getObject, hasCode, NAMESPACES, patchObject, postEvent } from "@kubesweep/kube";
import { deliver, sinkRefusal } from "./cloud-event.ts";
import { uninstall } from "./helm.ts";
import { CONDITIONAL_TTLS, type ConditionalTtl } from "./schema.ts";
import { BUSY, slots } from "./slots.ts";
import { LONGEST_BACKOFF_MS, type LookAgain, type Surroundings, stepBackoff, tenantCluster } from "./surroundings.ts";
import { deleteTargets } from "./target-step.ts";

/** Undefined when it is done. Each may run again after a crash. */
type Step = (surroundings: Surroundings, cttl: ConditionalTtl) => Promise<LookAgain>;

const EVENT_FINALIZER = "cleaner.vtex.io/cloud-event-finalizer";

/** Helm and sinks can hang for long, and must leave the worker room for every other policy and ConditionalTTL. */
const helmSlots = slots(8);
const sinkSlots = slots(16);

const STEPS: Record<string, Step> = {
  "cleaner.vtex.io/target-finalizer": deleteTargets,
  "cleaner.vtex.io/release-finalizer": uninstallRelease,
  [EVENT_FINALIZER]: announce,
};

export const FINALIZERS = Object.keys(STEPS);

const LAST_TRIES = 3;
const WHILE_BRAKED_MS = 5000;

/** Takes a deleted ConditionalTTL through its steps, in order, and removes each finalizer when its step is done. */
export async function finalize(surroundings: Surroundings, deleted: ConditionalTtl): Promise<LookAgain> {
  // Deleted by hand, with finalizers pasted in or left by an evaluation that no longer holds.
  if (!deleted.status?.evaluationTime) {
    await setFinalizers(surroundings, deleted, []);
    return undefined;
  }
  let cttl = deleted;
  const pending = FINALIZERS.filter((finalizer) => deleted.metadata.finalizers?.includes(finalizer));
  for (const [index, finalizer] of pending.entries()) {
    if (await isNamespaceTerminating(surroundings, cttl)) {
      if (finalizer === EVENT_FINALIZER) await announceBriefly(surroundings, cttl);
    } else {
      const wait = (await surroundings.brake()) ? WHILE_BRAKED_MS : await STEPS[finalizer]?.(surroundings, cttl);
      // No event tells of its Namespace being deleted, which would then wait as long.
      if (wait !== undefined) return Math.min(wait, LONGEST_BACKOFF_MS);
    }
    cttl = await setFinalizers(surroundings, cttl, pending.slice(index + 1));
  }
  return undefined;
}

/** Leaves exactly `ours` of our finalizers on this version of it, and those of others as they are. */
export async function setFinalizers(
  { cluster }: Surroundings,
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
async function isNamespaceTerminating({ cluster }: Surroundings, { metadata }: ConditionalTtl): Promise<boolean> {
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

async function uninstallRelease(surroundings: Surroundings, cttl: ConditionalTtl): Promise<LookAgain> {
  const { release, delete: wanted } = cttl.spec.helm ?? {};
  if (!release || !wanted) return undefined;
  const tenant = tenantCluster(surroundings, cttl);
  const outcome = await helmSlots(() => uninstall(tenant, cttl.metadata.namespace ?? "", release));
  if (outcome === BUSY) return stepBackoff(surroundings, cttl);
  if (!("message" in outcome)) {
    const message =
      outcome.result === "absent" ? `The release ${release} was already gone.` : `Uninstalled the release ${release}.`;
    return report(surroundings, cttl, { type: "Normal", reason: "HelmReleaseUninstalled", message });
  }
  const reason = outcome.result === "setup-failed" ? "HelmSetupFailed" : "HelmUninstallFailed";
  const advice = outcome.message.includes("forbidden") ? grantAdvice(tenant) : "";
  return report(surroundings, cttl, { type: "Warning", reason, message: outcome.message + advice });
}

async function announce(surroundings: Surroundings, cttl: ConditionalTtl): Promise<LookAgain> {
  const sink = cttl.spec.cloudEventSink;
  if (!sink) return undefined;
  // Checked again: the spec can be edited after the evaluation.
  const failure = sinkRefusal(sink, surroundings.allowedSinks) ?? (await sinkSlots(() => deliver(sink, cttl)));
  if (failure === BUSY) return stepBackoff(surroundings, cttl);
  return failure
    ? report(surroundings, cttl, { type: "Warning", reason: "EventDeliveryFailed", message: failure })
    : report(surroundings, cttl, {
        type: "Normal",
        reason: "EventDelivered",
        message: `Delivered to ${new URL(sink).origin}.`,
      });
}

async function announceBriefly(surroundings: Surroundings, cttl: ConditionalTtl): Promise<void> {
  for (let tries = 1; (await announce(surroundings, cttl)) !== undefined && tries < LAST_TRIES; tries++)
    await sleep(500);
}

/** Posts a step's Event, once for each thing that it says. A warning means that the step is to be tried again. */
async function report(surroundings: Surroundings, cttl: ConditionalTtl, event: EventDetails): Promise<LookAgain> {
  await postEvent(surroundings.cluster, cttl, { ...event, key: event.message });
  return event.type === "Warning" ? stepBackoff(surroundings, cttl) : undefined;
}
