import * as z from "zod";
import { type CrdParts, type CustomKind, conditionSchema, customResourceDefinition } from "./crd.ts";
import { RULE_FIELDS } from "./needs.ts";
import { API_GROUP, specSchema } from "./schema.ts";

const SERVED = { group: API_GROUP, version: "v1alpha1" };
const CLUSTER_POLICIES = { ...SERVED, kind: "ClusterSweepPolicy", plural: "clustersweeppolicies", namespaced: false };
const POLICIES = { ...SERVED, kind: "SweepPolicy", plural: "sweeppolicies", namespaced: true };

export const POLICY_KINDS: CustomKind[] = [CLUSTER_POLICIES, POLICIES];

function statusSchema() {
  const count = z.int();
  const lastRun = z.object({
    id: z.string().describe("For `kubesweep runs ID`. A run that found nothing is not kept."),
    state: z.string().describe("held, done, failed or cancelled."),
    time: z.string().describe("When it ended or was held."),
    counts: z
      .object({ planned: count, deleted: count, gone: count, kept: count, failed: count })
      .describe("Objects by outcome."),
    gaps: count.describe("How many kinds or API groups it could not search."),
    reason: z.string().optional().describe("Why it is held, or fell short."),
    message: z.string().optional().describe("The same, for people."),
  });
  const nextRunTime = z.string().optional().describe("When the whole scope is next searched.");
  const narrow = z.object({ group: z.string(), kind: z.string(), namespace: z.string().optional() });
  const lane = z.object({
    name: z.string().describe("The kubeconfig context; empty for the policy's own cluster."),
    activeRun: z
      .object({ id: z.string(), narrow: narrow.optional() })
      .optional()
      .describe("The run under way or held, and the part of the scope that a watch narrowed it to."),
    lastRun: lastRun.optional().describe("The latest run on this cluster."),
    nextRunTime,
    notBefore: z.string().optional().describe("Spaces the runs of a watch by what they cost."),
    recentDeletes: z
      .array(z.object({ minute: z.string(), count }))
      .optional()
      .describe("What counts against a watching policy's maxDeletes."),
  });
  return z
    .object({
      observedGeneration: z.int().optional().describe("The generation of the spec that this status is about."),
      conditions: z.array(conditionSchema).optional().describe("Ready says whether the policy is doing its work."),
      lastRun: lastRun.optional().describe("The latest run on any cluster."),
      nextRunTime,
      clusters: z.array(lane).optional().describe("Where the policy stands on each of its clusters."),
    })
    .describe("Written by kubesweep.");
}

export type PolicyStatus = z.output<ReturnType<typeof statusSchema>>;

const watches = "(has(self.watch) && self.watch)";

const VALIDATIONS: CrdParts["validations"] = [
  {
    rule: `[has(self.schedule), has(self.every), ${watches}].filter(set, set).size() <= 1`,
    message: "set only one of schedule, every and watch",
  },
  { rule: "!has(self.timeZone) || has(self.schedule)", message: "timeZone needs a schedule" },
  {
    rule: "self.rule != 'select' || has(self.selector) || has(self.owner) || (has(self.kinds) && (has(self.where) || has(self.olderThan)))",
    message: "select needs a selector, an owner, or kinds together with where or olderThan",
  },
  { rule: "self.rule != 'unused' || has(self.selector)", message: "unused needs a selector" },
  { rule: `self.rule != 'unused' || !${watches}`, message: "unused can't be watched; set every" },
  ...Object.entries(RULE_FIELDS)
    .filter(([, rule]) => rule !== "prune")
    .map(([field, rule]) => ({
      rule: `!has(self.${field}) || self.rule == '${rule}'`,
      message: `${field} belongs to the rule ${rule}`,
    })),
];

const READY = '.status.conditions[?(@.type=="Ready")]';

const COLUMNS: CrdParts["columns"] = [
  { name: "Rule", type: "string", jsonPath: ".spec.rule" },
  { name: "Action", type: "string", jsonPath: ".spec.action" },
  { name: "Ready", type: "string", jsonPath: `${READY}.status` },
  { name: "Status", type: "string", jsonPath: `${READY}.reason` },
  { name: "Last Run", type: "date", jsonPath: ".status.lastRun.time" },
  { name: "Planned", type: "integer", jsonPath: ".status.lastRun.counts.planned" },
  { name: "Deleted", type: "integer", jsonPath: ".status.lastRun.counts.deleted" },
  { name: "Next Run", type: "string", jsonPath: ".status.nextRunTime", priority: 1 },
  { name: "Age", type: "date", jsonPath: ".metadata.creationTimestamp" },
];

export function policyCrds(): object[] {
  const { rule, action } = specSchema.shape;
  const stored = specSchema.omit({ wanted: true, allowEmpty: true, maxShare: true, directive: true }).extend({
    rule: rule.exclude(["prune"]).describe("What counts as garbage."),
    action: action
      .unwrap()
      .default("report")
      .describe(action.description ?? ""),
  });
  const common = { status: statusSchema(), validations: VALIDATIONS, columns: COLUMNS };
  const about =
    "Where to look, what is garbage, how much may go, and when. With no trigger, it runs once for each spec.";
  return [
    customResourceDefinition(CLUSTER_POLICIES, {
      ...common,
      description: "Collects garbage anywhere in the cluster, with kubesweep's own rights.",
      shortNames: ["csweep"],
      spec: stored.describe(about),
    }),
    customResourceDefinition(POLICIES, {
      ...common,
      description: "Collects garbage in its own namespace, with the rights of that namespace's tenant ServiceAccount.",
      shortNames: ["sweep"],
      spec: stored
        .omit({ namespaces: true, excludeNamespaces: true, clusterScoped: true, clusters: true })
        .extend({ rule: rule.exclude(["prune", "leases"]).describe("What counts as garbage.") })
        .describe(about),
    }),
  ];
}
