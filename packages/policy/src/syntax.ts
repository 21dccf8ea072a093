// The part of this package that needs no schema, for commands that must start without loading zod.
export { errorAt, InputError, type Place } from "./input-error.ts";
export { isDnsName } from "./label.ts";
export { LIMITS } from "./limits.ts";
export { parseSelector, positiveKeys, selectorText } from "./selector.ts";
