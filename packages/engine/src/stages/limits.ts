import type { Inquiry } from "../context.ts";
import type { Stop } from "../run/report.ts";
import { plural } from "../text.ts";

/** A plan this small is never stopped for its share: dropping three of four objects is an ordinary deploy. */
const SHARE_FLOOR = 10;
const DEFAULT_MAX_SHARE = 50;

export function exceededLimit({ policy, request }: Inquiry, planned: number, wantedLive: number): Stop | undefined {
  const { maxDeletes, maxShare = DEFAULT_MAX_SHARE } = policy;
  const { spent = 0 } = request;
  const plan = `The plan deletes ${plural(planned, "object")}`;
  if (maxDeletes !== undefined && planned + spent > maxDeletes) {
    const earlier = spent > 0 ? `, after ${spent} in the last hour` : "";
    return { reason: "max-deletes", message: `${plan}${earlier}, which is over --max-deletes ${maxDeletes}.` };
  }
  // A stream that was cut between two documents still parses.
  const share = (100 * planned) / (planned + wantedLive);
  if (policy.rule === "prune" && !policy.allowEmpty && planned > SHARE_FLOOR && share > maxShare) {
    const advice = "Check that the manifest is whole; if it is, raise the limit.";
    const message = `${plan}, ${Math.ceil(share)}% of what is live, which is over --max-share ${maxShare}. ${advice}`;
    return { reason: "max-share", message };
  }
  return undefined;
}
