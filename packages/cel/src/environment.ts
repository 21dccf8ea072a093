import {
  type CelEnv,
  type CelFunc,
  CelScalar,
  type CelValue,
  celEnv,
  celFunc,
  celMethod,
  isCelError,
  isCelList,
} from "@bufbuild/cel";
import { strings } from "@bufbuild/cel/ext";
import { countBuilt } from "./evaluation.ts";
import { listFunctions } from "./lists.ts";
import { callStandard, standardOverloads } from "./standard.ts";

const { BOOL, DYN, INT, STRING } = CelScalar;

/** Where the library departs from cel-go, which Kubernetes and cleaner-controller use. */
const corrections: CelFunc[] = [
  // It converts as JavaScript does, where "" is 0: an empty label would pass for the oldest generation.
  conversion("int", /^[-+]?\d+$/),
  conversion("uint", /^\d+$/),
  conversion("double", /^[-+]?((\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?|Infinity|NaN)$/),
  // It reads milliseconds, which would put every Unix time in 1970.
  celFunc("timestamp", [INT], DYN, (seconds) =>
    callStandard("timestamp", [new Date(Number(seconds) * 1000).toISOString()]),
  ),
  celFunc("matches", [STRING, STRING], BOOL, (text, pattern) => callStandard("matches", [pattern], text) === true),
  celMethod("reverse", STRING, [], STRING, function () {
    return [...this].reverse().join("");
  }),
];

function conversion(name: string, form: RegExp): CelFunc {
  return celFunc(name, [STRING], DYN, (text) => {
    if (!form.test(text)) throw new Error(`${name}() was given text that is not such a number`);
    return callStandard(name, [text]);
  });
}

/** The same function, with the size of what it returns counted against the evaluation's limit. */
function counted(func: CelFunc): CelFunc {
  function call(this: CelValue | undefined, ...args: CelValue[]): CelValue {
    const result = func.call(0, this, args) ?? null;
    if (isCelError(result)) throw result;
    if (typeof result === "string" || result instanceof Uint8Array) countBuilt(result.length);
    else if (isCelList(result)) countBuilt(result.size);
    return result;
  }
  const { name, target, arguments: parameters } = func;
  return target ? celMethod(name, target, parameters, DYN, call) : celFunc(name, parameters, DYN, call);
}

const ours = [...standardOverloads("_+_"), ...standardOverloads("bytes"), ...strings, ...corrections];

export const environment: CelEnv = celEnv({ funcs: [...ours.map(counted), ...listFunctions] });
