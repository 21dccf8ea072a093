import { deployerText } from "@kubesweep/graph";
import { byIncluding, type GraphGuard } from "../../context.ts";
import { deployerOf } from "../../wording.ts";
import { liveWanted } from "./live-wanted.ts";

const lift = byIncluding("declared");

/**
 * A deployer knows better than a rendered manifest: `helm template` leaves out what depends on the cluster. And a label
 * may be shared with another release. Ours is any that claims a live wanted object.
 */
export const declared: GraphGuard = {
  reason: "declared",
  include: "declared",
  *keeps(plan, context) {
    const ours = new Set(
      liveWanted(plan, context).nodes.flatMap(({ deployer }) => (deployer ? deployerText(deployer) : [])),
    );
    for (const node of plan.planned) {
      const [declarer] = plan.declarersOf(node);
      if (declarer) {
        yield [
          node,
          {
            message: `declared by ${deployerOf(declarer, context)}`,
            lift,
          },
        ];
      } else if (node.deployer && !ours.has(deployerText(node.deployer))) {
        yield [
          node,
          { message: `belongs to ${deployerText(node.deployer)}, which claims nothing in the manifest`, lift },
        ];
      }
    }
  },
};
