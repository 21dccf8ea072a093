import type { Metadata } from "@kubesweep/kube";
import type { Guard } from "../context.ts";

/** Another DELETE changes nothing, unless it cuts a grace period short. Finalizers are never ours to remove. */
export const terminating: Guard = {
  reason: "terminating",
  keeps({ metadata }, _, { force }) {
    if (!metadata.deletionTimestamp || (force && metadata.deletionGracePeriodSeconds !== 0)) return undefined;
    return { message: `already being deleted${waitsFor(metadata)}` };
  },
};

/** A clause to append, or nothing. */
export function waitsFor({ finalizers }: Pick<Metadata, "finalizers">): string {
  return finalizers?.length ? `; waits for the finalizer ${finalizers.join(", ")}` : "";
}
