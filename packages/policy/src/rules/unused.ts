import type { RuleDeclaration } from "./declaration.ts";
import { isPositive, POSITIVE_SELECTOR } from "./narrowing.ts";

export const unused: RuleDeclaration = {
  kinds: [
    { group: "", kind: "ConfigMap" },
    { group: "", kind: "Secret" },
  ],
  notWatchedBecause: "nothing changes on an object that falls out of use",
  lacks({ include, selector }) {
    if (include?.includes("in-use")) return "its guard in-use. To delete what is in use too, run select";
    return !isPositive(selector) && POSITIVE_SELECTOR;
  },
  validations: () => [{ rule: "self.rule != 'unused' || has(self.selector)", message: "unused needs a selector" }],
};
