export { type Condition, conditionSchema, customResourceDefinition, readyCondition, timestamp } from "./crd.ts";
export { parseDate } from "./date.ts";
export { formatDuration, parseDuration } from "./duration.ts";
export { isPattern, matchesGlob } from "./glob.ts";
export { InputError } from "./input-error.ts";
export { type KindName, parseKindName, spellings } from "./kind-name.ts";
export { isLabelValue } from "./label.ts";
export { LIMITS } from "./limits.ts";
export { contextsOf, parsePolicy, withSpec } from "./policy.ts";
export { POLICY_KINDS, type PolicyStatus, policyCrds } from "./policy-crds.ts";
export type { RuleDeclaration } from "./rules/declaration.ts";
export { declarationOf } from "./rules/index.ts";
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
  type Wanted,
} from "./schema.ts";
export {
  complementOf,
  type LabelSelector,
  matchesSelector,
  parseSelector,
  positiveKeys,
  type Selector,
  selectorText,
} from "./selector.ts";
export { didYouMean, nearest } from "./suggest.ts";
export { jsonLines, plural, shellWord, someOf } from "./text.ts";
export { nextOccurrence } from "./trigger.ts";
export { validate } from "./validate.ts";
export { compileWhere } from "./where.ts";
