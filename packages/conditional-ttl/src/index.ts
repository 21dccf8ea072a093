export { conditionalTtlClaims } from "./claims.ts";
export { reconcileConditionalTtl } from "./reconcile.ts";
export { CONDITIONAL_TTLS, type ConditionalTtl, conditionalTtlCrd } from "./schema.ts";
export { expiryOf } from "./surroundings.ts";
