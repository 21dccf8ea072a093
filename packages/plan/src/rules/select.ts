import { refText } from "@kubesweep/graph";
import type { Rule } from "../context.ts";

/** Whatever is in scope. */
export const select: Rule = {
  judge(_, { policy, scope }) {
    const terms = [
      policy.selector && `matches ${policy.selector}`,
      scope.owner && `owned by ${refText({ kind: scope.owner.kind, name: scope.owner.name })}`,
      policy.olderThan && `older than ${policy.olderThan}`,
      policy.where && "meets the condition",
    ];
    return { is: "garbage", reason: "selected", message: terms.filter(Boolean).join(", ").slice(0, 200) };
  },
};
