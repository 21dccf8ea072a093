import type { RuleDeclaration } from "./declaration.ts";

export const pods: RuleDeclaration = {
  fields: ["stuckFor"],
  kinds: [{ group: "", kind: "Pod" }],
  entersSystemNamespaces: true,
};
