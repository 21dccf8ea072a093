import type { Guard } from "../context.ts";
import { waitsFor } from "../wording.ts";

/** Another DELETE changes nothing, unless it cuts a grace period short. Finalizers are never ours to remove. */
export const terminating: Guard = {
  reason: "terminating",
  keeps: ({ terminating, force }) =>
    terminating && !force ? { message: `already being deleted${waitsFor(terminating)}` } : undefined,
};
