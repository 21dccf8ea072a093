import type { RuleDeclaration } from "./declaration.ts";
import { hasNarrowScope, NARROW_SCOPE } from "./narrowing.ts";

export const select: RuleDeclaration = {
  lacks: (spec) => !hasNarrowScope(spec) && NARROW_SCOPE,
  validations: () => [
    {
      rule: "self.rule != 'select' || has(self.selector) || has(self.owner) || (has(self.kinds) && (has(self.where) || has(self.olderThan)))",
      message: "select needs a selector, an owner, or kinds together with where or olderThan",
    },
  ],
};
