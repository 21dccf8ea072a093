import type { Rule } from "../context.ts";

/** Exactly these UIDs are garbage, in place of what a policy's rule would choose. */
export interface Recorded {
  uids: string[];
  message: string;
  /** They are being deleted already, and what would go with them is still to be decided. */
  areTerminating?: boolean;
}

/** Someone else chose these earlier, and asked for them by name. Only markers keep them. */
export function recorded({ uids, message, areTerminating }: Recorded): Rule {
  const chosen = new Set(uids);
  return {
    lifts: [
      "protected-kind",
      "system-namespace",
      "controlled",
      "in-use",
      ...(areTerminating ? (["terminating"] as const) : []),
    ],
    heedsOnlyMarkers: true,
    judge: ({ metadata }) => (chosen.has(metadata.uid) ? { is: "garbage", reason: "target", message } : undefined),
  };
}
