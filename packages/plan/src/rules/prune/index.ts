import { refOf } from "@kubesweep/graph";
import type { Rule } from "../../context.ts";
import { labelSetters } from "../../labels.ts";
import { declared } from "./declared.ts";
import { foreign } from "./foreign.ts";
import { limitOf } from "./limit.ts";
import { ownedByWanted } from "./owned-by-wanted.ts";
import { wantedElsewhere } from "./wanted-elsewhere.ts";

/** In scope, and not in the manifest. */
export const prune: Rule = {
  infers: true,
  followsDeploy: true,
  guards: [wantedElsewhere, declared, ownedByWanted, foreign],
  limit: limitOf,
  judge(object, { wanted, scope }, selector) {
    const { generateName, creationTimestamp } = object.metadata;
    if (wanted.matching(refOf(object)).length > 0) return { is: "wanted" };
    if (generateName && wanted.generates(refOf(object), generateName)) {
      return { is: "kept", reason: "wanted", message: `in the manifest by its generateName ${generateName}` };
    }
    const isLater = (time: string | undefined): boolean => Date.parse(time ?? "") > scope.askedAt;
    if (isLater(creationTimestamp) || labelSetters(object, selector).some(({ time }) => isLater(time))) {
      return { is: "kept", reason: "later-deploy", message: "created or labelled after this run was asked for" };
    }
    return { is: "garbage", reason: "not-wanted", message: "not in the manifest" };
  },
};
