export { conditionalTtlClaims } from "./claims.ts";
export { reconcileConditionalTtl } from "./reconcile.ts";
export { CONDITIONAL_TTLS, conditionalTtlCrd } from "./schema.ts";
