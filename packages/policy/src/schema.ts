import * as z from "zod";
import { parseDuration } from "./duration.ts";
import { InputError } from "./input-error.ts";
import { parseKindName } from "./kind-name.ts";
import { LIMITS } from "./limits.ts";
import { parseSelector } from "./selector.ts";

export const API_GROUP = "kubesweep.dev";
export const API_VERSION = `${API_GROUP}/v1alpha1`;
export const RULES = ["select", "prune", "pods", "leases", "expired", "unused"] as const;
const LIFTABLE = ["controlled", "in-use", "foreign", "contents", "stateful", "declared", "volumes"] as const;

/** Text that one of our parsers must accept. The policy keeps the text, so that it stays plain JSON. */
export function parsedBy(parse: (text: string) => unknown): z.ZodString {
  return z.string().check((context) => {
    try {
      parse(context.value);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      context.issues.push({ code: "custom", message: error.message, input: context.value });
    }
  });
}

/** The pattern is for `kubectl apply` and editors, which can't run the parser. */
export const duration = parsedBy(parseDuration).meta({
  pattern: "^\\+?(0|(([0-9]+(\\.[0-9]*)?|\\.[0-9]+)(ns|us|µs|μs|ms|s|m|h|d|w))+)$",
  maxLength: LIMITS.durationLength,
});

const selector = parsedBy(parseSelector).meta({ minLength: 1, maxLength: LIMITS.selectorLength });
const kindName = parsedBy(parseKindName).meta({ pattern: "^[A-Za-z*][A-Za-z0-9*.-]*$", maxLength: LIMITS.kindLength });
const namespaceName = z
  .string()
  .max(63)
  .regex(/^[a-z0-9*-]+$/, "a namespace is written in lower-case letters, digits and -, one to an entry");
const word = z.string().min(1).max(253);
const MOST_ENTRIES = 1000;

const wanted = z
  .strictObject({
    group: z.string().default("").describe("The API group; empty for the core group."),
    kind: word,
    namespace: z.string().optional().describe("Omitted: the name is wanted in every namespace."),
    name: z.string().min(1).optional(),
    generateName: z
      .string()
      .min(1)
      .optional()
      .describe("In place of a name: every object that was named from this prefix."),
  })
  .refine(
    ({ name, generateName }) => (name === undefined) !== (generateName === undefined),
    "needs a name, or else a generateName",
  );

export const directiveSchema = z.strictObject({
  kinds: z
    .array(
      z.strictObject({
        group: z.string().optional(),
        kind: word,
        namespaces: z
          .array(z.string().regex(/^[a-z0-9-]{1,63}$/, "must be a namespace's name, not a pattern"))
          .optional(),
        labelSelector: selector.optional(),
        fieldSelector: z.string().max(LIMITS.selectorLength).optional(),
      }),
    )
    .min(1)
    .max(MOST_ENTRIES),
});

export const specSchema = z.strictObject({
  rule: z.enum(RULES).describe("What counts as garbage."),

  namespaces: z
    .array(namespaceName)
    .min(1, "an empty list is refused; leave the field out to search all namespaces")
    .max(10 * MOST_ENTRIES)
    .optional()
    .describe("Where to look: names, or patterns with *. Omitted: everywhere. A Namespace is matched by its own name."),
  excludeNamespaces: z.array(namespaceName).max(MOST_ENTRIES).optional().describe("Names or patterns to leave out."),
  clusterScoped: z
    .boolean()
    .optional()
    .describe("Search cluster-scoped kinds too. True by default when namespaces is omitted."),
  kinds: z
    .array(kindName)
    .min(1, "an empty list is refused; leave the field out to search all kinds")
    .max(MOST_ENTRIES)
    .optional()
    .describe("Kinds in kubectl's spellings, or patterns such as *.knative.dev. Omitted: all but Leases and Events."),
  excludeKinds: z.array(kindName).max(MOST_ENTRIES).optional().describe("Kinds or patterns to leave out."),
  selector: selector.optional().describe("A label selector as kubectl -l takes it, < and > too."),
  owner: z
    .strictObject({
      kind: kindName.describe("The owner's kind, in any of kubectl's spellings."),
      name: word.describe("The owner's name."),
      group: z.string().max(253).optional().describe("The owner's API group, where the kind is ambiguous."),
      namespace: namespaceName.optional().describe("The owner's namespace, where several are searched."),
      uid: word.optional().describe("Refuse to run if the live owner has another UID."),
    })
    .optional()
    .describe("Only objects that this live object owns, matched by its UID."),
  olderThan: duration.optional().describe("Only objects at least this old, such as 90m, 12h or 30d."),
  where: z
    .string()
    .min(1)
    .max(LIMITS.expressionLength)
    .optional()
    .describe("A CEL condition over `object` and `time`. An error keeps the object."),

  wanted: z.array(wanted).optional().describe("Rule prune: the objects to keep."),
  allowEmpty: z.boolean().optional().describe("Rule prune: accept that nothing is wanted. Lifts maxShare too."),
  maxShare: z
    .number()
    .min(0)
    .max(100)
    .optional()
    .describe("Rule prune: stop a plan of over 10 objects that is over this percentage of what is live. Default 50."),
  directive: directiveSchema.optional().describe("Rule prune: a kOps prune directive, which says where to look."),
  stuckFor: duration.optional().describe("Rule pods: how long past its grace period a pod is stuck. Default 5m."),
  defaultTtl: duration.optional().describe("Rule expired: the TTL of objects that carry none."),
  warnBefore: duration.optional().describe("Rule expired: post an Event on an object this long before it expires."),

  include: z.array(z.enum(LIFTABLE)).max(20).optional().describe("Guards to lift."),
  cascade: z
    .enum(["background", "foreground", "orphan"])
    .optional()
    .describe("What becomes of a deleted object's dependents. Default background."),
  maxDeletes: z
    .int()
    .min(0)
    .optional()
    .describe("Hold a run that plans more deletes than this. With watch, it counts over the last hour."),
  backup: z.boolean().optional().describe("Save each object before deleting it. Default true."),
  clusters: z.array(word).max(100).optional().describe("Kubeconfig contexts, a run each. Omitted: the current one."),
  action: z
    .enum(["report", "approve", "delete"])
    .optional()
    .describe("report only plans, approve waits for a person, delete goes ahead. In a cluster, report by default."),

  schedule: z.string().min(1).max(200).optional().describe("Run on this five-field cron schedule."),
  timeZone: word.optional().describe("The IANA time zone of the schedule. Default UTC."),
  every: duration.optional().describe("Run at this interval, of a second or more."),
  watch: z.boolean().optional().describe("Watch the kinds in scope, and run when an object becomes garbage."),
  suspend: z.boolean().optional().describe("Cancel this policy's runs and start no more."),
});

export const documentSchema = z.strictObject({
  apiVersion: z.literal(API_VERSION),
  kind: z.enum(["ClusterSweepPolicy", "SweepPolicy"]),
  metadata: z.looseObject({ name: word, namespace: namespaceName.optional() }),
  spec: specSchema,
  status: z.unknown().optional(),
});

export type PolicySpec = z.output<typeof specSchema>;
/** An object that should exist. The core group is "". */
export type Wanted = z.output<typeof wanted>;
export type RuleName = PolicySpec["rule"];
export type Liftable = (typeof LIFTABLE)[number];

/** What users hand in: a whole document, or only its `spec`. */
export type PolicyInput = z.input<typeof documentSchema> | z.input<typeof specSchema>;

/** A checked policy, as plain JSON. */
export interface Policy extends PolicySpec {
  /** `NAME`, `NAMESPACE/NAME` for a SweepPolicy, or the rule's name for a bare spec. */
  name: string;
  /** A SweepPolicy's namespace. Nothing outside it is searched. */
  confinedTo?: string;
}
