import { type CelEnv, type CelFunc, type CelValue, celEnv, celType, isCelError } from "@bufbuild/cel";

const standard: CelEnv = celEnv();

export function standardOverloads(name: string): CelFunc[] {
  return [...(standard.funcs.find(name) ?? [])];
}

/** Calls one of the library's own functions, so that ours compare, add and convert exactly as the operators do. */
export function callStandard(name: string, args: CelValue[], target?: CelValue): CelValue {
  const result = standard.funcs.find(name)?.call(0, target, args);
  if (isCelError(result)) throw result;
  if (result !== undefined) return result;
  throw new Error(`cannot apply ${name.replaceAll("_", "")} to ${args.map((arg) => celType(arg).name).join(" and ")}`);
}
