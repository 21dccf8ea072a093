export { conditionalTtlForecasts } from "./forecasts.ts";
export { reconcileConditionalTtl } from "./reconcile.ts";
export { CONDITIONAL_TTLS, conditionalTtlCrd } from "./schema.ts";
