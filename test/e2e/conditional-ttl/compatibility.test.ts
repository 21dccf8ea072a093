import { conditionalTtlCrd } from "@kubesweep/conditional-ttl";
import { expect } from "vitest";
import { conditionalTtl, installCrds, readyOf, target } from "../../support/custom-resources.ts";
import { configMap } from "../../support/objects.ts";
import { test } from "../../support/watching.ts";

const text = (rules = {}) => ({ type: "string", ...rules });
const list = (items) => ({ type: "array", items });
const object = (required, optional = {}) => ({
  type: "object",
  required: Object.keys(required),
  properties: { ...required, ...optional },
});
const flag = { type: "boolean" };
const duration = text({ format: "duration" });
const time = text({ format: "date-time" });
const role = { name: text(), delete: flag, includeWhenEvaluating: flag };

const labelSelector = object(
  {},
  {
    matchLabels: { type: "object", additionalProperties: text() },
    matchExpressions: list(object({ key: text(), operator: text() }, { values: list(text()) })),
  },
);
const condition = object(
  {
    type: text(),
    status: text({ enum: ["True", "False", "Unknown"] }),
    reason: text({ pattern: "^[A-Za-z]+$" }),
    message: text({ maxLength: 32_768 }),
    lastTransitionTime: time,
  },
  { observedGeneration: { type: "integer", minimum: 0 } },
);

/** The fields and constraints of cleaner-controller's CRD. */
const THEIRS = object(
  {},
  {
    spec: object(
      { ttl: duration },
      {
        retry: object({ period: duration }),
        helm: object({}, { release: text(), delete: flag }),
        cloudEventSink: text(),
        conditions: list(text()),
        targets: list(
          object({
            ...role,
            name: text({ minLength: 1 }),
            reference: object({}, { apiVersion: text(), kind: text(), name: text(), labelSelector }),
          }),
        ),
      },
    ),
    status: object(
      {},
      {
        conditions: list(condition),
        evaluationTime: time,
        targets: list(object(role, { state: { type: "object", "x-kubernetes-preserve-unknown-fields": true } })),
      },
    ),
  },
);

const NO_CONSTRAINT = ["description", "x-kubernetes-map-type"];

/** Where `ours` would refuse or drop something that `theirs` stores. */
function stricter(ours, theirs, path = ""): string[] {
  if (!ours) return [path];
  const { required = [], properties = {}, items, ...rules } = ours;
  const differs = (rule: string) =>
    !NO_CONSTRAINT.includes(rule) && JSON.stringify(rules[rule]) !== JSON.stringify(theirs[rule]);
  return [
    ...Object.keys(rules)
      .filter(differs)
      .map((rule) => `${path} ${rule}`),
    ...required.filter((field) => !theirs.required.includes(field)).map((field) => `${path}.${field} required`),
    ...Object.entries(theirs.properties ?? {}).flatMap(([field, schema]) =>
      stricter(properties[field], schema, `${path}.${field}`),
    ),
    ...(items ? stricter(items, theirs.items, `${path}[]`) : []),
  ];
}

test("our CRD takes every object that cleaner-controller's does", () => {
  const ours = conditionalTtlCrd().spec.versions[0].schema.openAPIV3Schema;
  const { "x-kubernetes-validations": validations, ...spec } = ours.properties.spec;
  expect(stricter({ ...ours, properties: { ...ours.properties, spec } }, THEIRS)).toEqual([]);
  // Theirs refuses that name too.
  expect(validations.map(({ message }) => message)).toEqual(["a target can't be called time"]);
});

test("a ConditionalTTL runs to its end under cleaner-controller's CRD", async ({
  cluster,
  namespace,
  sink,
  startService,
}) => {
  const crd = conditionalTtlCrd();
  crd.spec.versions[0].schema.openAPIV3Schema = THEIRS;
  const onlyOursTakes = async () => {
    const body = conditionalTtl("probe", { ttl: "1h", retry: {} });
    return (await cluster.api.request("POST", `${await namespace.path("ConditionalTTL")}?dryRun=All`, { body })).status;
  };
  await cluster.applyCrd(crd);
  try {
    await expect.poll(onlyOursTakes).toBe(422);
    await namespace.createMany([configMap("old", { app: "shop" }), configMap("live")]);
    const targets = [target("maps", { labelSelector: { matchExpressions: [{ key: "app", operator: "Exists" }] } })];
    await namespace.create(
      conditionalTtl("shop", {
        ttl: "1h",
        cloudEventSink: sink.origin,
        targets,
        conditions: ["size(maps.items) == 1"],
      }),
    );
    await startService(["serve", "--allow-sink", sink.origin]);
    await expect.poll(() => readyOf(namespace, "ConditionalTTL", "shop")).toMatchObject({ reason: "NotExpired" });

    await namespace.patch("ConditionalTTL", "shop", { spec: { ttl: "0s" } });
    await expect.poll(() => namespace.names("ConditionalTTL")).toEqual([]);
    expect(await namespace.names("ConfigMap")).toEqual(["live"]);
    expect(sink.received).toMatchObject([
      { body: { targets: [{ state: { items: [{ metadata: { name: "old" } }] } }] } },
    ]);
  } finally {
    await installCrds(cluster);
    await expect.poll(onlyOursTakes).toBe(201);
  }
});
