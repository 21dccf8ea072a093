import type { KubeObject, Resource } from "@kubesweep/kube";
import { conditionSchema, customResourceDefinition, parseDuration, parsedBy } from "@kubesweep/policy";
import * as z from "zod";

export const CONDITIONAL_TTLS: Resource = {
  group: "cleaner.vtex.io",
  version: "v1alpha1",
  kind: "ConditionalTTL",
  plural: "conditionalttls",
  namespaced: true,
};

// The CRD must accept whatever cleaner-controller's does, or replacing that one would strand stored objects. So what
// is stricter here is a refinement, which stays out of the CRD and shows as InvalidSpec.

const MOST_ENTRIES = 100;
const isFew = (entries: unknown[]): boolean => entries.length <= MOST_ENTRIES;
const TOO_MANY = `there may be ${MOST_ENTRIES} at most`;

/** Its version becomes part of a request's path. */
const API_VERSION = /^([a-z0-9.-]+\/)?[a-z0-9-]+$/;

const duration = parsedBy(parseDuration).meta({ format: "duration" });

const labelSelector = z.object({
  matchLabels: z.record(z.string(), z.string()).optional().describe("Labels that must have these values."),
  matchExpressions: z
    .array(
      z.object({
        key: z.string().describe("The label."),
        operator: z.string().describe("In, NotIn, Exists or DoesNotExist."),
        values: z.array(z.string()).optional().describe("For In and NotIn."),
      }),
    )
    .optional()
    .describe("Requirements that must all hold."),
});

const target = z.object({
  name: z.string().min(1).describe("Its variable in the conditions. Unique, and not `time`."),
  delete: z.boolean().optional().describe("Delete it when the conditions hold."),
  includeWhenEvaluating: z.boolean().optional().describe("Show it to the conditions."),
  reference: z
    .object({
      apiVersion: z.string().optional().describe("Such as v1 or apps/v1."),
      kind: z.string().optional().describe("A namespaced kind, in any letter case."),
      name: z.string().optional().describe("One object. It wins over labelSelector."),
      labelSelector: labelSelector
        .meta({ "x-kubernetes-map-type": "atomic" })
        .optional()
        .describe("A list of objects. It must not be empty."),
    })
    .refine(
      ({ apiVersion = "", kind }) => kind && API_VERSION.test(apiVersion),
      "needs a kind, and an apiVersion such as v1 or apps/v1",
    )
    .describe("What it is, in the ConditionalTTL's own namespace."),
});

function hasOwnNames(targets: { name: string }[]): boolean {
  return new Set(["time", ...targets.map(({ name }) => name)]).size > targets.length;
}

export const specSchema = z
  .object({
    ttl: duration.describe("How long after its own creation the conditions are first evaluated, such as 48h."),
    retry: z
      .object({ period: duration.optional().describe("Default 1m.") })
      .optional()
      .describe("How often conditions that don't hold are evaluated again."),
    helm: z
      .object({
        release: z.string().optional().describe("The release's name, in this namespace."),
        delete: z.boolean().optional().describe("Uninstall it, hooks and all, after the targets are deleted."),
      })
      .optional()
      .describe("A Helm release to uninstall."),
    cloudEventSink: z
      .string()
      .optional()
      .describe("A URL to POST a conditionalTTL.deleted CloudEvent to, last of all."),
    targets: z
      .array(target)
      .refine(isFew, TOO_MANY)
      .refine(hasOwnNames, "each needs a name of its own, and not `time`")
      .optional()
      .describe("Objects to show to the conditions, to delete, or both."),
    conditions: z
      .array(z.string())
      .refine(isFew, TOO_MANY)
      .optional()
      .describe("CEL over `time` and the included targets. All must hold."),
  })
  .describe("When to clean up, and what.");

const recordedTarget = z.object({
  name: z.string().describe("The target's name in the spec."),
  delete: z.boolean().describe("As in the spec."),
  includeWhenEvaluating: z.boolean().describe("As in the spec."),
  state: z
    .looseObject({})
    .meta({ "x-kubernetes-preserve-unknown-fields": true })
    .optional()
    .describe("The object, or for a selector the List. Only identities, if more would not fit."),
});

const statusSchema = z
  .object({
    conditions: z.array(conditionSchema).optional().describe("The reason of Ready says what it is waiting for."),
    evaluationTime: z.string().optional().describe("When the conditions held."),
    targets: z.array(recordedTarget).optional().describe("The targets as they were then. Only these UIDs are deleted."),
  })
  .describe("Written by kubesweep.");

export type Spec = z.output<typeof specSchema>;
export type TargetSpec = z.output<typeof target>;
export type RecordedTarget = z.output<typeof recordedTarget>;
export type ConditionalTtl = KubeObject<Spec, z.output<typeof statusSchema>> & { spec: Spec };

export function conditionalTtlCrd(): object {
  return customResourceDefinition(CONDITIONAL_TTLS, {
    description: "Deletes objects and a Helm release once a TTL has passed and conditions hold, and then itself.",
    shortNames: ["cttl"],
    spec: specSchema.optional(),
    status: statusSchema,
    validations: [
      { rule: "!has(self.targets) || self.targets.all(t, t.name != 'time')", message: "a target can't be called time" },
    ],
    columns: [
      { name: "Age", type: "date", jsonPath: ".metadata.creationTimestamp" },
      { name: "TTL", type: "string", jsonPath: ".spec.ttl" },
      { name: "Status", type: "string", jsonPath: '.status.conditions[?(@.type=="Ready")].reason' },
    ],
  });
}
