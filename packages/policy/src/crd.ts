import * as z from "zod";

export interface CustomKind {
  group: string;
  version: string;
  kind: string;
  plural: string;
  namespaced: boolean;
}

export interface CrdParts {
  description: string;
  shortNames: string[];
  /** Required, unless it is optional. */
  spec: z.ZodType;
  status: z.ZodType;
  /** CEL over the spec, for what a schema can't say. */
  validations: { rule: string; message: string }[];
  columns: { name: string; type: string; jsonPath: string; priority?: number }[];
}

export const conditionSchema = z.object({
  type: z.string().describe("Ready."),
  status: z.enum(["True", "False", "Unknown"]).describe("False when it needs attention."),
  reason: z.string().describe("One word for programs."),
  message: z.string().describe("A sentence for people."),
  observedGeneration: z.int().optional().describe("The generation of the spec that this is about."),
  lastTransitionTime: z.string().describe("When the status or reason last changed."),
});

export type Condition = z.output<typeof conditionSchema>;

/** The `Ready` condition. It keeps its time for as long as it says the same. */
export function readyCondition(
  previous: Condition[] | undefined,
  next: Pick<Condition, "status" | "reason" | "message" | "observedGeneration">,
  now: number,
): Condition {
  const same = previous?.find(
    ({ type, status, reason }) => type === "Ready" && status === next.status && reason === next.reason,
  );
  return {
    type: "Ready",
    ...next,
    message: next.message.slice(0, 2000),
    lastTransitionTime: same?.lastTransitionTime ?? timestamp(now),
  };
}

/** RFC 3339 in whole seconds, as Kubernetes writes it. */
export function timestamp(time: number): string {
  return new Date(time).toISOString().replace(/\.\d+Z$/, "Z");
}

export function customResourceDefinition(
  { group, version, kind, plural, namespaced }: CustomKind,
  parts: CrdParts,
): object {
  const spec = { ...structural(parts.spec), "x-kubernetes-validations": parts.validations };
  const properties = { spec, status: structural(parts.status) };
  const required = parts.spec instanceof z.ZodOptional ? {} : { required: ["spec"] };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: namespaced ? "Namespaced" : "Cluster",
      names: { kind, plural, singular: kind.toLowerCase(), shortNames: parts.shortNames },
      versions: [
        {
          name: version,
          served: true,
          storage: true,
          subresources: { status: {} },
          additionalPrinterColumns: parts.columns,
          schema: {
            openAPIV3Schema: { type: "object", description: parts.description, ...required, properties },
          },
        },
      ],
    },
  };
}

/** Kubernetes takes a subset of OpenAPI 3.0, in which unknown fields are its own business. */
function structural(schema: z.ZodType): object {
  return z.toJSONSchema(schema, {
    target: "openapi-3.0",
    io: "input",
    override({ jsonSchema }) {
      if (jsonSchema.properties) delete jsonSchema.additionalProperties;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      delete jsonSchema.propertyNames;
    },
  });
}
