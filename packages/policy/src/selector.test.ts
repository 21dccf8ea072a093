import fc from "fast-check";
import { expect, test } from "vitest";
import { InputError } from "./input-error.ts";
import { LIMITS } from "./limits.ts";
import { complementOf, matchesSelector, parseSelector, positiveKeys, selectorText } from "./selector.ts";

const matches = (text: string, labels?: Record<string, string>) => matchesSelector(parseSelector(text), labels);

test.each<[string, Record<string, string> | undefined, boolean]>([
  ["app=shop", { app: "shop" }, true],
  [" app == shop ", { app: "Shop" }, false],
  ["app=", { app: "" }, true],
  ["app=", undefined, false],
  ["app!=shop", undefined, true],
  ["app in (a, b)", { app: "b" }, true],
  ["app in ()", { app: "" }, true],
  ["app in (a,,b)", { app: "" }, true],
  ["app notin (a)", { app: "a" }, false],
  ["in in (in)", { in: "in" }, true],
  ["app,!tier", { app: "" }, true],
  ["app,!tier", { app: "", tier: "" }, false],
  ["example.com/n>9007199254740992", { "example.com/n": "9007199254740993" }, true],
  ["n>1", { n: "9223372036854775808" }, false],
  ["constructor", {}, false],
  ["!constructor", {}, true],
  ["constructor=x", { constructor: "x" }, true],
])("%j on %j is %s, as on the API server", (text, labels, expected) => {
  expect(matches(text, labels)).toBe(expected);
});

test("compares generations as numbers, and matches none that is missing or not a number", () => {
  expect(["1", "2", "3", "10", "x", "", "0x1", "1e0"].filter((gen) => matches("gen<2", { gen }))).toEqual(["1"]);
  expect(matches("gen<2", {})).toBe(false);
});

test.each([
  ...[
    "",
    " \t",
    ",",
    "a,",
    ",a",
    "a b",
    "a=b=c",
    "a===b",
    "!a=b",
    "!",
    "a in b",
    "a in (b",
    "a in (b c)",
    "a in (b,,)",
  ],
  ...["a IN (b)", "a<x", "a<", "a<=1", "a>-1", "a>1.5", "a<9223372036854775808", "a='b'", "a=b\0", "a=b\u00a0", "-a"],
  ...["/a", "a/", "a/b/c", "Example.com/a", `a=${"x".repeat(64)}`, "x".repeat(64), `${"x".repeat(254)}/a`],
  `a${",a".repeat(LIMITS.selectorLength)}`,
])("refuses the invalid selector %#", (text) => {
  expect(() => parseSelector(text)).toThrow(InputError);
});

test("counts as positive only the labels that an object must carry", () => {
  const selector = parseSelector("a=1,a==1,b in (1),c,d<1,e>1,f!=1,g notin (1),!h");
  expect(positiveKeys(selector)).toEqual(["a", "b", "c", "d", "e"]);
});

test.each([
  {},
  { matchLabels: {}, matchExpressions: [] },
  { matchLabels: { app: "a,tier" } },
  { matchLabels: { "app,tier": "a" } },
  { matchExpressions: [{ key: "app", operator: "In", values: ["a),b notin (c"] }] },
  { matchExpressions: [{ key: "app", operator: "NotIn", values: [] }] },
  { matchExpressions: [{ key: "app", operator: "Exists", values: ["a"] }] },
  { matchExpressions: [{ key: "app", operator: "Like" }] },
])("refuses to spell %j", (labelSelector) => {
  expect(() => selectorText(labelSelector)).toThrow(InputError);
});

test("a structured selector means the same once spelled and parsed", () => {
  const key = fc.constantFrom("a", "in", "example.com/b");
  const value = fc.constantFrom("", "x", "notin", "1");
  const values = fc.array(value, { minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(key, values, fc.dictionary(key, value), (key, values, labels) => {
      const holds = (operator: string, values?: string[]) =>
        matches(selectorText({ matchExpressions: [{ key, operator, values }] }), labels);
      expect(holds("In", values)).toBe(values.includes(labels[key]));
      expect(holds("NotIn", values)).toBe(!values.includes(labels[key]));
      expect(holds("Exists")).toBe(key in labels);
      expect(holds("DoesNotExist")).toBe(!(key in labels));
      expect(matches(selectorText({ matchLabels: { [key]: values[0] } }), labels)).toBe(labels[key] === values[0]);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("any text is an InputError, or a selector that needs its positive keys", () => {
  const unit = fc.constantFrom(..."=!(),<> ab1/.-é\n", " in ", " notin ");
  fc.assert(
    fc.property(fc.oneof(fc.string({ unit }), fc.string({ unit: "binary" })), (text) => {
      let selector: ReturnType<typeof parseSelector>;
      try {
        selector = parseSelector(text);
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
        return;
      }
      expect(matchesSelector(selector, {})).toBe(positiveKeys(selector).length === 0);
    }),
    { seed: 1, numRuns: 3000 },
  );
});

test.for(["a=1", "a!=1", "a in (1,2)", "a notin (1,)", "a", "!a"])(
  "the complement of %s matches just what it does not",
  (text) => {
    const [selector, complement] = [text, complementOf(parseSelector(text))].map(parseSelector);
    for (const labels of [{}, { a: "" }, { a: "1" }, { a: "2" }, { b: "1" }]) {
      expect(matchesSelector(complement, labels)).toBe(!matchesSelector(selector, labels));
    }
  },
);
