import type { Rule } from "../context.ts";
import type { RunRequest } from "../run/run.ts";

/** Exactly the UIDs that someone else chose earlier, never a fresh selection. They asked for these by name. */
export function recorded({ uids, message }: NonNullable<RunRequest["recorded"]>): Rule {
  const chosen = new Set(uids);
  return {
    lifts: ["protected-kind", "system-namespace", "controlled", "holds-kept"],
    judge: ({ metadata }) => (chosen.has(metadata.uid) ? { is: "garbage", reason: "target", message } : undefined),
  };
}
