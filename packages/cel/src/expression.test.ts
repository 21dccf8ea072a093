import { expect, test } from "vitest";
import { CelError, compile, Withheld } from "./index.ts";

const time = new Date("2027-01-31T12:00:00Z");
const object = {
  metadata: { name: "shop", creationTimestamp: "2027-01-01T00:00:00Z", labels: { constructor: "x", empty: "" } },
  spec: { replicas: 3, ratio: 0.5, ports: [{ port: 443 }, { port: 80 }], unset: undefined, $typeName: "x" },
};
const where = (source: string) => compile(source, ["object", "time"]);
const failure = (kind: string, message: string) =>
  expect.objectContaining({ kind, message: expect.stringContaining(message) });

test.each([
  "object.spec.replicas + 1 == 4 && type(object.spec.replicas) == int && object.spec.ratio * 2.0 == 1.0",
  "time - timestamp(object.metadata.creationTimestamp) > duration('720h')",
  "type(time) == google.protobuf.Timestamp && timestamp(int(time)) == time && time.getHours() == 12",
  "object.metadata.labels.constructor == 'x' && !has(object.spec.constructor) && !('toString' in object)",
  "!has(object.spec.unset) && size(object.spec) == 4",
  "object.metadata.labels == {'constructor': 'x', 'empty': ''} && object.metadata.labels.exists(k, k == 'empty')",
  "object.metadata.name.matches('^s') && matches('a', 'a') // a comment",
  "'A,b'.lowerAscii().split(',').join('-') == 'a-b' && 'ab'.reverse() == 'ba' && 'ab'.indexOf('b') == 1",
  "strings.quote('a') == '\"a\"' && '%d'.format([1]) == '1'",
  "int('-12') == -12 && uint('1') == 1u && double('1.5e1') == 15.0",
  "cel.bind(n, object.spec.replicas, cel.bind(n, n * 2, n == 6) && n == 3)",
  "[1, 2, 2].isSorted() && !['b', 'a'].isSorted() && [].isSorted()",
  "[1, 2].sum() == 3 && [].sum() == 0 && [duration('1m'), duration('1s')].sum() == duration('61s')",
  "[2, 1, 3].min() == 1 && ['a', 'c', 'b'].max() == 'c'",
  "[1, 2, 1].indexOf(1) == 0 && [1, 2, 1].lastIndexOf(1) == 2 && [1].indexOf(5) == -1",
  "object.spec.ports.sort_by(p, p.port).map(p, p.port) == [80, 443] && [].sort_by(x, x) == []",
  "['bb', 'c', 'aa'].sort_by(s, size(s)).reverse_list() == ['aa', 'bb', 'c']",
  "[[2, 1], [0]].sort_by(l, l.sort_by(x, x)[0]) == [[0], [2, 1]]",
  "cel.bind(l, [1].map(x, x), l.map(x, l + [2]) == [[1, 2]] && l == [1]) && [1, 2].exists_one(x, x == 2)",
  "object.missing == 1 || true",
])("holds: %s", (source) => {
  expect(where(source).test({ object, time })).toBe(true);
});

test.each([
  ["", "empty"],
  ["object.spec ==", "syntax error at 1:"],
  ["false && objct.spec", "unknown name objct; use object, time"],
  ["[1].all(x, true) && x == 1", "unknown name x"],
  ["cel.bind(x, x, true)", "unknown name x"],
  ["object.lenght() > 1", "unknown function lenght"],
  ["'a'.startsWith()", "write string.startsWith(string)"],
  ["has(object['a'])", "has() takes a field"],
  ["[1].sort_by(1)", "write list.sort_by(name, key)"],
  ["cel.bind(1, 2, 3)", "write cel.bind("],
  ["Pod{a: 1} == 1", "unknown type Pod"],
  [`'${"a".repeat(5000)}' == ''`, "longer than 4096"],
  [`${"[".repeat(300)}${"]".repeat(300)}`, "nested more than"],
  [`${"(".repeat(2000)}1${")".repeat(2000)}`, "nested more than"],
])("refuses to compile, saying why (%#)", (source, message) => {
  expect(() => where(source)).toThrow(failure("compile", message));
});

test.each([
  ["object.status.phase == 'x'", "field not found: status"],
  ["int(object.metadata.labels.empty) < 7", "not such a number"],
  ["double('x') < 7.0", "not such a number"],
  ["[].min() == 0", "empty list"],
  ["['a'].sum() == 'a'", "numbers or durations"],
  ["[1, 'a'].sort_by(x, x) == []", "cannot apply <"],
  ["has(time.x)", "time has no value"],
  [`cel.bind(s, 'a', ${"cel.bind(s, s + s, ".repeat(28)}size(s) > 0${")".repeat(29)}`, "builds more than"],
])("fails rather than guess (%#)", (source, message) => {
  expect(() => where(source).test({ object })).toThrow(failure("evaluation", message));
});

test("tells a result that is no boolean from an error, and quotes no data at length", () => {
  expect(() => where("object.spec").test({ object })).toThrow(failure("not-boolean", "type map"));
  expect(() => where("object[object.key]").test({ object: { key: "x\n".repeat(9000) } })).toThrow(/^.{1,200}$/);
});

test.each([
  "object.data.key == 'x'",
  "has(object.data)",
  "has(object.data.key)",
  "'data' in object && false",
  "'key' in object.data",
  "size(object.data) == 0",
  "object.data == null",
  "object.data.exists(key, true)",
  "object.all(key, object[key] != 1)",
  "object == {'kind': 'Secret', 'data': {}}",
  "'%s'.format([object]) == ''",
])("%s is an error on withheld data, never an answer", (source) => {
  const secret = { kind: "Secret", data: new Withheld("a Secret's data") };
  expect(() => where(source).test({ object: secret })).toThrow(failure("evaluation", "a Secret's data is withheld"));
});

test("judges each object of a batch alone, and only by what it reads", () => {
  const data = new Withheld("data");
  const objects = [{ n: 1, data }, { n: data }, { n: 2 }, {}];
  const results = where("object.n == 1").testEach(objects.map((object) => ({ object })));
  expect(results).toEqual([true, expect.any(CelError), false, expect.any(CelError)]);
});

test.each<[string, string[] | "all"]>([
  ["time > time", []],
  [
    "object.metadata.name == object['kind'] && has(object.spec) && 'status' in object",
    ["metadata", "kind", "spec", "status"],
  ],
  ["object.items.all(object, object.spec == 1)", ["items"]],
  ["object[object.kind] == 1", "all"],
  ["object in 'a'", "all"],
  ["cel.bind(o, object, o.spec == 1)", "all"],
  ["(true ? object : object).spec == 1", "all"],
])("%s reads %j", (source, fields) => {
  expect(where(source).fieldsRead("object")).toEqual(fields);
});

const numbers = Array.from({ length: 20_000 }, (_, index) => index);
const RUNAWAY = "object.all(a, object.all(b, object.all(c, true)))";

test("maps and filters a long list", () => {
  expect(where("object.filter(n, n > 0).map(n, 1).sum() == 19999").test({ object: numbers })).toBe(true);
});

test("one object that runs away fails alone", () => {
  const results = where(RUNAWAY).testEach([{ object: [1] }, { object: numbers }, { object: [1] }]);
  expect(results).toEqual([true, failure("evaluation", "time limit"), true]);
});

test("an expression that runs away on a whole page costs seconds, not minutes", { timeout: 10_000 }, () => {
  const results = where(RUNAWAY).testEach(Array(500).fill({ object: numbers }));
  expect(results).toEqual(Array(500).fill(failure("evaluation", "time limit")));
});
