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
      .object({
        planned: count.describe("In the plan."),
        deleted: count.describe("Deleted by this run."),
        gone: count.describe("Already gone when their turn came."),
        kept: count.describe("Kept by a guard, or for a TTL that does not parse."),
        failed: count.describe("Whose delete failed."),
      })
      .describe("Objects by outcome."),
    gaps: count.describe("How many kinds or API groups it could not search."),
    reason: z.string().optional().describe("Why it is held, or fell short."),
    message: z.string().optional().describe("The same, for people."),
  });
  const nextRunTime = z.string().optional().describe("When the whole scope is next searched.");
  const narrow = z.object({
    group: z.string().describe("The API group."),
    kind: z.string().describe("The kind."),
    namespace: z.string().optional().describe("Omitted: all in scope."),
  });
  const lane = z.object({
    name: z.string().describe("The kubeconfig context; empty for the policy's own cluster."),
    activeRun: z
      .object({
        id: z.string().describe("For `kubesweep runs ID`."),
        timers: z.array(narrow).optional().describe("The parts of a watched scope whose timers it took over."),
      })
      .optional()
      .describe("The run under way or held."),
    lastRun: lastRun.optional().describe("The latest run on this cluster."),
    nextRunTime,
    notBefore: z.string().optional().describe("Spaces the runs of a watch by what they cost."),
    recentDeletes: z
      .array(z.object({ minute: z.string().describe("When."), count: count.describe("How many were deleted.") }))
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
  {
    rule: "!has(self.schedule) || self.schedule.matches(r'^\\s*(@\\w+|\\S+(\\s+\\S+){4})\\s*$')",
    message: "a schedule has five fields, as in a CronJob",
  },
  {
    // CEL's durations know no days or weeks.
    rule: "!has(self.every) || self.every.matches('[dw]') || duration(self.every) >= duration('1s')",
    message: "every must be 1s or more",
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

const CLUSTER_VALIDATIONS: CrdParts["validations"] = [
  {
    rule: "!has(self.defaultTtl) || has(self.selector) || has(self.owner) || (has(self.kinds) && (has(self.namespaces) || has(self.where) || has(self.olderThan)))",
    message: "defaultTtl needs a selector, an owner, or kinds together with namespaces, where or olderThan",
  },
];

const NAMESPACED_VALIDATIONS: CrdParts["validations"] = [
  {
    rule: "!has(self.defaultTtl) || has(self.selector) || has(self.owner) || has(self.kinds)",
    message: "defaultTtl needs a selector, an owner or kinds",
  },
  {
    rule: `!${watches} || self.rule == 'pods' || (has(self.kinds) && self.kinds.all(kind, !kind.contains('*')))`,
    message: "a SweepPolicy with watch must name its kinds, without patterns",
  },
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
  const common = { status: statusSchema(), columns: COLUMNS };
  const about =
    "Where to look, what is garbage, how much may go, and when. With no trigger, it runs once for each spec.";
  return [
    customResourceDefinition(CLUSTER_POLICIES, {
      ...common,
      description: "Collects garbage anywhere in the cluster, with kubesweep's own rights.",
      shortNames: ["csweep"],
      validations: [...VALIDATIONS, ...CLUSTER_VALIDATIONS],
      spec: stored.describe(about),
    }),
    customResourceDefinition(POLICIES, {
      ...common,
      description: "Collects garbage in its own namespace, with the rights of that namespace's tenant ServiceAccount.",
      shortNames: ["sweep"],
      validations: [...VALIDATIONS, ...NAMESPACED_VALIDATIONS],
      spec: stored
        .omit({ namespaces: true, excludeNamespaces: true, clusterScoped: true, clusters: true })
        .extend({ rule: rule.exclude(["prune", "leases"]).describe("What counts as garbage.") })
        .describe(about),
    }),
  ];
}
