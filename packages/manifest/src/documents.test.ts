import { InputError, LIMITS } from "@kubesweep/policy/syntax";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseDocuments } from "./documents.ts";

const values = (text: string) => parseDocuments(text, "in.yaml").map(({ value }) => value);

test("gives each document the line that it starts on", () => {
  const text =
    '# note\r\na: 1\r\n--- # note\r\n# none\r\n---\r\n\r\nb: 2\r\n...\r\nc: 3\r\n---\r\n{"d": 4}\r\n{"e": 5}';
  expect(parseDocuments(text, "in.yaml").map(({ line }) => line)).toEqual([2, 7, 9, 11, 12]);
});

test("reads scalars as Kubernetes does", () => {
  expect(values("[yes, Off, n, 0644, 0o17, 1_000, 1e3, 12:30, 2027-01-02, ~, '1', =]")).toEqual([
    [true, false, false, 420, 15, 1000, 1000, "12:30", "2027-01-02", null, "1", "="],
  ]);
});

test.each([
  ["a directive", "%YAML 1.1\n---\na: [1]\n---\nb: x y\n"],
  ["a comment against the separator", "a: [1]\n---# note\nb: x y"],
  ["the byte order marks of joined files", "\uFEFFa: [1]\n\uFEFF---\n\uFEFFb: x y\n"],
  ["brackets and quotes continued in the first column", 'a: [\n1\n]\n---\nb: "x\ny"\n'],
  ["JSON objects in a row, indented with tabs", '{\n\t"a": [\n\t\t1\n\t]\n}\uFEFF{"b":"x y"}'],
  ["JSON and flow YAML between separators", '{"a": [1]}\n---\n{b: x y}\n'],
  ["carriage returns alone", "a: [1]\r---\rb: x y\r"],
])("reads %s", (_, text) => {
  expect(values(text)).toEqual([{ a: [1] }, { b: "x y" }]);
});

test("leaves a separator inside a block scalar alone", () => {
  expect(values("a: |\n  x\n  ---\n  y\n---\nb: 1")).toEqual([{ a: "x\n---\ny\n" }, { b: 1 }]);
});

test("never lets an unclosed quote swallow the next document", () => {
  expect(() => values('a: "x\n---\nb: y"\n')).toThrow("in.yaml:2:");
});

test("counts lines through a long stream", () => {
  const lines = parseDocuments("---\na: 1\n".repeat(6000), "in.yaml").map(({ line }) => line);
  expect(lines).toEqual(Array.from({ length: 6000 }, (_, index) => 2 * index + 2));
});

test("refuses a repeated key, in YAML and in JSON", () => {
  expect(() => values("spec:\n  selector: a\n  selector: b")).toThrow("in.yaml:3: a key is given twice");
  expect(() => values('{"spec": {"selector": "a", "selector": "b"}}')).toThrow("in.yaml:1: a key is given twice");
});

test.each([
  "*hunter2",
  "!hunter2 x",
  "!hunter2!x y",
  "!!int hunter2",
  "hunter2: x",
  '"hunter2',
  "[hunter2",
  "@hunter2",
])("names the file and line of the bad value %s without showing it", (password) => {
  expect(() => values(`a: 1\n---\nb: 2\npassword: ${password}`)).toThrow(/^in\.yaml:4: (?!.*hunter2).*$/);
});

test("refuses an alias bomb, a cycle, deep nesting and sheer size", () => {
  const levels = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`);
  expect(() => values(["a0: &a0 [x]", ...levels].join("\n"))).toThrow("aliases repeat more than");
  expect(() => values("a: &a [*a]")).toThrow("nested more than");
  expect(() => values("[".repeat(100_000))).toThrow("nested more than");
  expect(() => values(`[${"1,".repeat(LIMITS.documentEntries)}1]`)).toThrow("split it with ---");
  expect(() => values("#".repeat(LIMITS.manifestBytes + 1))).toThrow("over the limit of 64 MB");
});

test("reads JSON objects in a row as JSON.parse reads each", () => {
  const objects = fc.array(fc.record({ value: fc.jsonValue({ stringUnit: "grapheme" }) }), { minLength: 1 });
  fc.assert(
    fc.property(objects, fc.constantFrom("", "\t", "  "), fc.constantFrom("", "\n"), (objects, indent, gap) => {
      const texts = objects.map((object) => JSON.stringify(object, null, indent));
      expect(values(texts.join(gap))).toEqual(texts.map((text) => JSON.parse(text)));
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("any text gives documents or an InputError with its place", () => {
  const unit = fc.constantFrom(..."{}[]\"'\n\n  :,-#|>!%?\t\\a", "---", "...", "&a ", "*a", "<<: ", "kind: ", "\uFEFF");
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 30, size: "max" }), (text) => {
      try {
        values(text);
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
        expect(error.message).toMatch(/^in\.yaml:\d+: .*$/);
      }
    }),
    { seed: 1, numRuns: 3000 },
  );
});
