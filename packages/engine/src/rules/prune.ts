import { type Rule, refOf } from "../context.ts";
import { labelSetters } from "../managers.ts";

/** In scope, and not in the manifest. */
export const prune: Rule = {
  judge(object, { wanted, scope }, { selector }) {
    if (wanted.matching(refOf(object)).length > 0) return { is: "wanted" };
    const isLater = (time: string | undefined): boolean => Date.parse(time ?? "") > scope.askedAt;
    if (
      isLater(object.metadata.creationTimestamp) ||
      labelSetters(object, selector).some(({ time }) => isLater(time))
    ) {
      return { is: "kept", reason: "later-deploy", message: "created or labelled after this run was asked for" };
    }
    return { is: "garbage", reason: "not-wanted", message: "not in the manifest" };
  },
};
