import type { RuleDeclaration } from "./declaration.ts";
import { isPositive, POSITIVE_SELECTOR } from "./narrowing.ts";

export const prune: RuleDeclaration = {
  fields: ["wanted", "allowEmpty", "maxShare", "directive"],
  notStoredBecause: "a stored manifest goes stale",
  lacks({ wanted, allowEmpty, selector, owner, directive }) {
    if (!wanted) return "the objects to keep: a manifest (-f), or wanted";
    if (wanted.length === 0 && !allowEmpty) {
      return "a manifest that holds an object. To delete everything in scope, pass --allow-empty";
    }
    const entriesNarrow = directive?.kinds.every((entry) => isPositive(entry.labelSelector));
    return !(isPositive(selector) || owner || entriesNarrow) && `${POSITIVE_SELECTOR}, or an owner`;
  },
};
