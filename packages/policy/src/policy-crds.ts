import * as z from "zod";
import { type CrdParts, type CustomKind, conditionSchema, customResourceDefinition } from "./crd.ts";
import { DECLARED_RULES } from "./rules/index.ts";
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
        cascaded: count.optional().describe("That go with a deleted object."),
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
  const onCluster = z.object({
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
    blockedKinds: z
      .array(narrow.omit({ namespace: true }))
      .optional()
      .describe("Kinds with garbage that another object keeps. Each run of a watch looks at them too."),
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
      clusters: z.array(onCluster).optional().describe("Where the policy stands on each of its clusters."),
    })
    .describe("Written by kubesweep.");
}

export type PolicyStatus = z.output<ReturnType<typeof statusSchema>>;

const watches = "(has(self.watch) && self.watch)";

const TRIGGER_VALIDATIONS: CrdParts["validations"] = [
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
];

/** The rules that a kind of policy can hold. One that is bound to a namespace is no SweepPolicy's. */
function rulesOf(namespaced: boolean): typeof DECLARED_RULES {
  return DECLARED_RULES.filter((rule) => !rule.notStoredBecause && !(namespaced && rule.namespace));
}

function validationsOf(namespaced: boolean): CrdParts["validations"] {
  const rules = rulesOf(namespaced);
  const ofRules = rules.flatMap(({ name, fields = [], notWatchedBecause, validations }) => [
    ...(validations?.(namespaced) ?? []),
    ...(notWatchedBecause
      ? [{ rule: `self.rule != '${name}' || !${watches}`, message: `${name} can't be watched; set every` }]
      : []),
    ...fields.map((field) => ({
      rule: `!has(self.${field}) || self.rule == '${name}'`,
      message: `${field} belongs to the rule ${name}`,
    })),
  ]);
  const withOwnKinds = rules.filter(({ kinds }) => kinds).map(({ name }) => `'${name}'`);
  const namesItsKinds = {
    rule: `!${watches} || self.rule in [${withOwnKinds.join(", ")}] || (has(self.kinds) && self.kinds.all(kind, !kind.contains('*')))`,
    message: "a SweepPolicy with watch must name its kinds, without patterns",
  };
  return [...TRIGGER_VALIDATIONS, ...ofRules, ...(namespaced ? [namesItsKinds] : [])];
}

function storedSpec(namespaced: boolean): z.ZodType {
  const { rule, action } = specSchema.shape;
  const omitted = [
    ...DECLARED_RULES.flatMap(({ notStoredBecause, fields = [] }) => (notStoredBecause ? fields : [])),
    ...(namespaced ? ["namespaces", "excludeNamespaces", "clusterScoped", "clusters"] : []),
  ];
  return z
    .strictObject({
      ...Object.fromEntries(Object.entries(specSchema.shape).filter(([field]) => !omitted.includes(field))),
      rule: z.enum(rulesOf(namespaced).map(({ name }) => name)).describe(rule.description ?? ""),
      action: action
        .unwrap()
        .default("report")
        .describe(action.description ?? ""),
    })
    .describe(
      "Where to look, what is garbage, how much may go, and when. With no trigger, it runs once for each spec.",
    );
}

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
  const crd = (kind: CustomKind, shortName: string, description: string): object =>
    customResourceDefinition(kind, {
      description,
      shortNames: [shortName],
      spec: storedSpec(kind.namespaced),
      status: statusSchema(),
      validations: validationsOf(kind.namespaced),
      columns: COLUMNS,
    });
  return [
    crd(CLUSTER_POLICIES, "csweep", "Collects garbage anywhere in the cluster, with kubesweep's own rights."),
    crd(
      POLICIES,
      "sweep",
      "Collects garbage in its own namespace, with the rights of that namespace's tenant ServiceAccount.",
    ),
  ];
}
