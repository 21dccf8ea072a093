export { CelError } from "./error.ts";
export { compile, type Expression } from "./expression.ts";
export { Withheld } from "./values.ts";
