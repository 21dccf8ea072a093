export { type Condition, conditionSchema, customResourceDefinition, readyCondition, timestamp } from "./crd.ts";
export { parseDate } from "./date.ts";
export { parseDocuments, readDocuments } from "./documents.ts";
export { formatDuration, parseDuration } from "./duration.ts";
export { isPattern, matchesGlob } from "./glob.ts";
export { InputError } from "./input-error.ts";
export { type KindName, parseKindName, spellings } from "./kind-name.ts";
export { LIMITS } from "./limits.ts";
export { readManifest, type Wanted } from "./manifest.ts";
export { NODE_LEASE_NAMESPACE } from "./needs.ts";
export { contextsOf, parsePolicy, withSpec } from "./policy.ts";
export { POLICY_KINDS, type PolicyStatus, policyCrds } from "./policy-crds.ts";
export {
  API_VERSION,
  directiveSchema,
  documentSchema,
  duration,
  type Liftable,
  type Policy,
  type PolicyInput,
  type PolicySpec,
  parsedBy,
  type RuleName,
  specSchema,
} from "./schema.ts";
export { matchesSelector, parseSelector, positiveKeys, type Selector, selectorText } from "./selector.ts";
export { didYouMean, nearest } from "./suggest.ts";
export { nextOccurrence } from "./trigger.ts";
export { validate } from "./validate.ts";
export { compileWhere } from "./where.ts";
