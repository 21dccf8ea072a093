import type { Rule } from "../context.ts";

/** Every ConfigMap and Secret in scope is a candidate, and the guard `in-use` keeps those that something needs. */
export const unused: Rule = {
  olderThan: "1h",
  infers: true,
  isAboutUse: true,
  judge: () => ({ is: "garbage", reason: "unused", message: "nothing refers to it" }),
};
