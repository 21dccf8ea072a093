import fc from "fast-check";
import { expect } from "vitest";
import { InputError } from "../../packages/policy/src/input-error.ts";
import { matchesSelector, parseSelector, type Selector } from "../../packages/policy/src/selector.ts";
import { test } from "../support/fixtures.ts";
import { configMap } from "../support/objects.ts";

const INT64_MAX = "9223372036854775807";
const key = fc.constantFrom("a", "A", "in", "constructor", "example.com/b");
const value = fc.constantFrom("", "x", "X", "notin", "0", "7", "007", "10", "1e1", INT64_MAX, "9223372036854775808");
const misfit = fc.constantFrom(
  "-1",
  "+1",
  "_a",
  "a.",
  "/a",
  "A.b/c",
  "a/b/c",
  "é",
  "'x'",
  "x".repeat(63),
  "x".repeat(64),
);
const space = fc.constantFrom("", "", " ", "\t", "\n");

const joined = (...parts: fc.Arbitrary<string>[]) => fc.tuple(...parts).map((texts) => texts.join(""));
const mostly = (usual: fc.Arbitrary<string>) => fc.oneof({ arbitrary: usual, weight: 10 }, misfit);
const commaList = (item: fc.Arbitrary<string>, minLength: number) =>
  fc.array(joined(space, item, space), { minLength, maxLength: minLength ? 2 : 4 }).map((items) => items.join(","));

const term = fc.oneof(
  joined(fc.constantFrom("", "!"), space, mostly(key)),
  joined(mostly(key), space, fc.constantFrom("=", "==", "!=", "<", ">"), space, mostly(value)),
  joined(mostly(key), fc.constantFrom(" in(", " notin ("), commaList(mostly(value), 0), fc.constant(")")),
);
const wellFormed = commaList(term, 1);
const damaged = fc
  .tuple(wellFormed, fc.nat(20), fc.nat(1), fc.constantFrom(..."=!(),<> ", ""))
  .map(([text, at, cut, inserted]) => text.slice(0, at) + inserted + text.slice(at + cut));

/** Refused on purpose: what is blank matches everything, and servers differ by version on a final `,,)`. */
const isComparable = (text: string) => text.trim() !== "" && !/,\s*,\s*\)/.test(text);

function parsed(text: string): Selector | undefined {
  try {
    return parseSelector(text);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

test("a selector is accepted, and matches, exactly as on the API server", async ({ cluster, namespace }) => {
  const labelSets = fc.sample(fc.dictionary(key, value, { noNullPrototype: true }), { seed: 1, numRuns: 40 });
  for (const [index, labels] of labelSets.entries()) {
    await namespace.create({ ...configMap("unnamed"), metadata: { name: `labelled-${index}`, labels } });
  }
  const live = await namespace.list("ConfigMap");
  const path = await namespace.path("ConfigMap");
  const names = (objects) => objects.map(({ metadata }) => metadata.name).filter((name) => name.startsWith("labelled"));
  const seen = { refused: 0, matched: 0 };

  await fc.assert(
    fc.asyncProperty(fc.oneof(wellFormed, damaged).filter(isComparable), async (labelSelector) => {
      const { status, body } = await cluster.api.request("GET", `${path}?${new URLSearchParams({ labelSelector })}`);
      const selector = parsed(labelSelector);
      expect(status).toBe(selector ? 200 : 400);
      if (!selector) return void seen.refused++;
      const matched = names(live.filter(({ metadata }) => matchesSelector(selector, metadata.labels)));
      expect(names(body.items)).toEqual(matched);
      if (matched.length > 0) seen.matched++;
    }),
    { seed: 1, numRuns: 1000 },
  );
  expect(Math.min(seen.refused, seen.matched)).toBeGreaterThan(100);
});
