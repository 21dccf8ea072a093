import {
  type CelFunc,
  type CelList,
  CelScalar,
  type CelValue,
  celFunc,
  celList,
  celMethod,
  celType,
  listType,
} from "@bufbuild/cel";
import { callStandard } from "./standard.ts";

const { BOOL, DYN, INT } = CelScalar;
const LIST = listType(DYN);
const SUMMABLE = ["int", "uint", "double", "google.protobuf.Duration"];

/** Macros expand to these. No expression can spell their names. */
export const APPEND = "@append";
export const SORT_PAIRS = "@sort_pairs";

const accumulators = new WeakMap<CelList, CelValue[]>();

/** Kubernetes' list library, cleaner-controller's `reverse_list`, and what the macros need. */
export const listFunctions: CelFunc[] = [
  celMethod("isSorted", LIST, [], BOOL, function () {
    return [...this].every((value, index, values) => index === 0 || !less(value, values[index - 1] ?? null));
  }),
  celMethod("sum", LIST, [], DYN, function () {
    const values = [...this];
    if (!values.every((value) => SUMMABLE.includes(celType(value).name))) {
      throw new Error("sum() needs a list of numbers or durations");
    }
    return values.length === 0 ? 0n : values.reduce((sum, value) => callStandard("_+_", [sum, value]));
  }),
  celMethod("min", LIST, [], DYN, function () {
    return elements(this, "min").reduce((least, value) => (less(value, least) ? value : least));
  }),
  celMethod("max", LIST, [], DYN, function () {
    return elements(this, "max").reduce((most, value) => (less(most, value) ? value : most));
  }),
  celMethod("indexOf", LIST, [DYN], INT, function (sought) {
    return BigInt([...this].findIndex((value) => callStandard("_==_", [value, sought])));
  }),
  celMethod("lastIndexOf", LIST, [DYN], INT, function (sought) {
    return BigInt([...this].findLastIndex((value) => callStandard("_==_", [value, sought])));
  }),
  celMethod("reverse_list", LIST, [], LIST, function () {
    return [...this].reverse();
  }),
  celFunc(SORT_PAIRS, [LIST], LIST, (pairs) =>
    [...pairs]
      .map((pair) => [...(pair as CelList)] as [key: CelValue, value: CelValue])
      .sort(([a], [b]) => (less(a, b) ? -1 : Number(less(b, a))))
      .map(([, value]) => value),
  ),
  // The library's `+` nests its operands, so the result of a long `map` or `filter` overflows the stack when read.
  celFunc(APPEND, [LIST, LIST], LIST, (accumulator, added) => {
    const owned = accumulators.get(accumulator);
    const values = owned ?? [...accumulator];
    values.push(...added);
    if (owned) return accumulator;
    const list = celList(values);
    accumulators.set(list, values);
    return list;
  }),
];

function less(a: CelValue, b: CelValue): boolean {
  return callStandard("_<_", [a, b]) === true;
}

function elements(list: CelList, name: string): CelValue[] {
  if (list.size === 0) throw new Error(`${name}() of an empty list; check size() first`);
  return [...list];
}
