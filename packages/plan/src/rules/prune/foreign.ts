import { byIncluding, type GraphGuard } from "../../context.ts";
import { liveWanted } from "./live-wanted.ts";

const KUBECTL = ["kubectl", "kubectl-client-side-apply", "kubectl-create", "kubectl-label"];
const lift = byIncluding("foreign");

/** An operator may copy a label to what it makes and leave no owner reference. Who set the label gives that away. */
export const foreign: GraphGuard = {
  reason: "foreign",
  include: "foreign",
  *keeps(plan, context) {
    if (context.scope.owner) return;
    const { nodes, gap } = liveWanted(plan, context);
    const labelled = nodes.filter(({ labelledBy }) => labelledBy);
    if (labelled.length === 0 && !gap) return;
    const deployers = new Set([...KUBECTL, ...labelled.flatMap(({ labelledBy = [] }) => labelledBy)]);
    for (const node of plan.planned) {
      const { labelledBy } = node;
      if (!labelledBy?.length || labelledBy.some((manager) => deployers.has(manager))) continue;
      if (gap && labelled.length === 0) yield [node, { message: gap.message, gap, lift }];
      else
        yield [node, { message: `labelled by ${labelledBy.join(", ")}, which labelled nothing in the manifest`, lift }];
    }
  },
};
