import { plural } from "@kubesweep/policy";
import type { Context, Limit } from "../../context.ts";
import type { Plan } from "../../plan.ts";
import { liveWanted } from "./live-wanted.ts";

/** Dropping three of four objects is an ordinary deploy, and a small one may well drop most. */
const LARGE = { from: 11, share: 50 };
const SMALL = { from: 4, share: 80 };

/** A stream that was cut between two documents still parses, and a script may prune after its apply has failed. */
export function limitOf(plan: Plan, context: Context): Limit | undefined {
  const { allowEmpty, maxShare, owner } = context.policy;
  const { size } = plan.planned;
  if (allowEmpty || size === 0) return undefined;
  const { nodes } = liveWanted(plan, context);
  const seen = new Set(nodes.map(({ uid }) => uid));
  const live =
    seen.size +
    [...plan.graph.nodes()].filter((node) => !seen.has(node.uid) && plan.reasonOf(node) === "wanted").length;
  const deletes = `The plan deletes ${plural(size, "object")}`;
  if (live === 0 && !owner) {
    const advice = "Check that the apply succeeded; to prune all the same, pass --allow-empty.";
    return { reason: "nothing-live", message: `${deletes}, and nothing in the manifest is live. ${advice}` };
  }
  const tier = (owner ? [LARGE] : [LARGE, SMALL]).find(({ from }) => size >= from);
  const most = maxShare ?? tier?.share;
  const share = (100 * size) / (size + live);
  if (!tier || share <= (most as number)) return undefined;
  const advice = "Check that the manifest is whole; if it is, raise the limit.";
  return {
    reason: "max-share",
    message: `${deletes}, ${Math.ceil(share)}% of what is live, which is over --max-share ${most}. ${advice}`,
  };
}
