import type { RuleDeclaration } from "./declaration.ts";
import { hasNarrowScope, NARROW_SCOPE, namesKinds } from "./narrowing.ts";

const NARROW_WITHOUT_KINDS = "!has(self.defaultTtl) || has(self.selector) || has(self.owner)";

export const expired: RuleDeclaration = {
  fields: ["defaultTtl", "warnBefore"],
  lacks(spec) {
    const inNamespaces = spec.namespaces?.every((namespace) => /[^*]/.test(namespace));
    const narrow = spec.defaultTtl === undefined || hasNarrowScope(spec) || (namesKinds(spec) && inNamespaces);
    return !narrow && `for its defaultTtl ${NARROW_SCOPE}, or named kinds in given namespaces`;
  },
  validations: (namespaced) => [
    namespaced
      ? {
          rule: `${NARROW_WITHOUT_KINDS} || has(self.kinds)`,
          message: "defaultTtl needs a selector, an owner or kinds",
        }
      : {
          rule: `${NARROW_WITHOUT_KINDS} || (has(self.kinds) && (has(self.namespaces) || has(self.where) || has(self.olderThan)))`,
          message: "defaultTtl needs a selector, an owner, or kinds together with namespaces, where or olderThan",
        },
  ],
};
