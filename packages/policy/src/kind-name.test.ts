import fc from "fast-check";
import { expect, test } from "vitest";
import { matchesGlob } from "./glob.ts";
import { InputError } from "./input-error.ts";
import { parseKindName } from "./kind-name.ts";

const served = (group, kind, plural, shortNames = [], categories = []) => ({
  group,
  kind,
  plural,
  singular: kind.toLowerCase(),
  shortNames,
  categories,
});
const KINDS = {
  deployment: served("apps", "Deployment", "deployments", ["deploy"], ["all"]),
  service: served("", "Service", "services", ["svc"], ["all"]),
  knative: served("serving.knative.dev", "Service", "services", ["ksvc"]),
  certificate: served("cert-manager.io", "Certificate", "certificates"),
};
const matching = (text) => Object.keys(KINDS).filter((name) => parseKindName(text).matches(KINDS[name]));

test.for([
  ["DEPLOY", ["deployment"]],
  ["Deployment.apps", ["deployment"]],
  ["deployments.v1.apps", ["deployment"]],
  ["services", ["service", "knative"]],
  ["Service.", ["service"]],
  ["services.v1.", ["service"]],
  ["certificates.cert-manager.io", ["certificate"]],
  ["certificates.io", []],
  ["*.knative.dev", ["knative"]],
  ["*.native.dev", []],
  ["all", ["deployment", "service"]],
  ["*", Object.keys(KINDS)],
])("%s means %j", ([text, expected]) => {
  expect(matching(text)).toEqual(expected);
});

test("any text is a kind name or an InputError, and none with a star is a literal", () => {
  const text = fc.oneof(fc.string({ unit: fc.constantFrom(..."aZ1*.-/ ,v") }), fc.string({ unit: "binary" }));
  fc.assert(
    fc.property(text, (typed) => {
      try {
        expect(parseKindName(typed).literal).toBe(!typed.includes("*"));
        expect(matching(typed)).toBeInstanceOf(Array);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
      }
    }),
    { seed: 3, numRuns: 2000 },
  );
});

test("a glob matches what the same regular expression does", () => {
  const of = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 7 });
  fc.assert(
    fc.property(of("ab*"), of("ab"), (pattern, text) => {
      expect(matchesGlob(pattern, text)).toBe(new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(text));
    }),
    { seed: 5, numRuns: 5000 },
  );
});
