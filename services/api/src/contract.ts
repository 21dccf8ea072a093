import { ALL_OUTCOMES, OUTCOMES } from "@kubesweep/plan";
import { documentSchema, duration, specSchema } from "@kubesweep/policy";
import {
  type Explanation,
  RESTORE_OUTCOMES,
  type Report,
  type Restoration,
  RUN_STATES,
  STOP_REASONS,
  type Submission,
} from "@kubesweep/run";
import * as z from "zod";
import { LARGEST_PAGE, LONGEST_SEARCH, MOST_RUNS_LISTED } from "./limits.ts";

const count = z.int().min(0);
const time = z.string().describe("RFC 3339.");
const page = z.coerce.number().int().min(0);
const objectName = { group: z.string(), kind: z.string(), namespace: z.string().optional(), name: z.string() };
const why = {
  reason: z.string(),
  message: z.string(),
  lift: z
    .object({ field: z.enum(["include", "kinds", "namespaces"]), values: z.array(z.string()) })
    .optional()
    .describe("What to add to the policy to lift the guard."),
  liftedBy: z.string().optional().describe("The same, as a flag."),
};
const goesWith = z
  .object({ ...objectName, uid: z.string() })
  .optional()
  .describe("The deleted object that takes it.");
const action = z.enum(["report", "approve", "delete"]);
const ofRestore = count.optional().describe("Only of a run that restores.");
const counts = z.object({
  ...(Object.fromEntries(OUTCOMES.map((outcome) => [outcome, count])) as Record<
    (typeof OUTCOMES)[number],
    typeof count
  >),
  restored: ofRestore,
  exists: ofRestore,
  skipped: ofRestore,
});
const backupState = z.object({
  damaged: count.describe("Parts of the backup that can't be read."),
  endIsLost: z.boolean().describe("Nothing says what the run deleted, so objects may be missing unnoticed."),
});

const report = z.object({
  id: z.string(),
  cluster: z.string().describe("The kubeconfig context."),
  server: z.string().optional(),
  policy: z.string(),
  requestedBy: z.string(),
  startedAt: time,
  finishedAt: time.optional(),
  state: z.enum(RUN_STATES),
  stop: z
    .object({ reason: z.enum(STOP_REASONS), message: z.string() })
    .optional()
    .describe("Why it is held, or ended early."),
  counts,
  objects: z.array(
    z.object({
      ...objectName,
      uid: z.string(),
      createdAt: time,
      outcome: z.enum(ALL_OUTCOMES),
      ...why,
      with: goesWith,
    }),
  ),
  total: count.describe("How many objects match the query. `objects` is one page of them."),
  gaps: z.array(
    z.object({
      group: z.string(),
      kind: z.string(),
      reason: z.enum(["forbidden", "unavailable"]),
      message: z.string(),
    }),
  ),
  notes: z.array(z.string()),
  backedUp: z.boolean(),
  restores: backupState.partial().extend({ id: z.string() }).optional().describe("Of a run that restores another."),
}) satisfies z.ZodType<Report>;

const submission = z.object({
  id: z.string(),
  ids: z.array(z.string()).describe("One for each cluster."),
}) satisfies z.ZodType<Submission>;

const restoration = backupState.extend({
  id: z.string().describe("The run that is undone."),
  runId: z.string().describe("The run that undoes it. A dry run is not kept."),
  cluster: z.string(),
  server: z.string(),
  counts: z.record(z.enum(RESTORE_OUTCOMES), count),
  objects: z.array(
    z.object({ ...objectName, uid: z.string(), outcome: z.enum(RESTORE_OUTCOMES), message: z.string() }),
  ),
  notes: z.array(z.string()),
}) satisfies z.ZodType<Restoration>;

const explanation = z.object({
  cluster: z.string(),
  object: z.object(objectName),
  live: z.boolean(),
  terminating: z.object({ since: time, message: z.string() }).optional(),
  claims: z.array(
    z.object({
      by: z.string(),
      action: action.optional(),
      verdict: z.enum(["takes", "keeps"]),
      at: time.optional(),
      with: goesWith,
      ...why,
    }),
  ),
  guard: z.object(why).optional(),
  deletion: z
    .object({
      runId: z.string(),
      policy: z.string(),
      requestedBy: z.string(),
      at: time,
      message: z.string(),
      undo: z.string().optional(),
    })
    .optional(),
  notes: z.array(z.string()),
}) satisfies z.ZodType<Explanation>;

const overview = z.object({
  paused: z.boolean(),
  deletes: z
    .array(z.object({ at: time, count }))
    .describe("The minutes of the last day in which something was deleted."),
  queues: z.record(z.string(), z.object({ waiting: count, active: count, delayed: count })),
  workers: z.array(
    z.object({ id: z.string(), host: z.string(), startedAt: time, reportOnly: z.boolean(), active: count }),
  ),
  policies: z.array(
    z.object({
      kind: z.string(),
      namespace: z.string().optional(),
      name: z.string(),
      rule: z.string(),
      action,
      trigger: z.string(),
      ready: z.object({ status: z.string(), reason: z.string(), message: z.string() }).optional(),
      lastRun: z
        .object({ id: z.string(), state: z.string(), time, counts: z.record(z.enum(OUTCOMES), count), gaps: count })
        .optional(),
      nextRunTime: time.optional(),
    }),
  ),
  expiring: z
    .array(z.object({ at: time, what: z.string(), by: z.string() }))
    .describe("What comes due next, earliest first."),
  notes: z.array(z.string()).describe("What could not be read."),
});

export type Overview = z.output<typeof overview>;

const wait = duration.optional().describe("Wait up to this long, at most 10m, for the run to end or be held.");
const pause = z.object({ paused: z.boolean() });

export interface Route {
  method: "GET" | "POST";
  path: string;
  summary: string;
  query?: z.ZodObject;
  body?: z.ZodType;
  /** By status code. */
  answers: Record<number, z.ZodType>;
}

/** Every route under /api/v1. The server's checks and the OpenAPI document are both made from this. */
export const ROUTES = {
  submit: {
    method: "POST",
    path: "/runs",
    summary: "Start a run of a policy, given as JSON or YAML. Honours Idempotency-Key.",
    query: z.strictObject({ wait, action: action.optional().describe("In place of the policy's own.") }),
    body: z.union([documentSchema, specSchema]),
    answers: { 200: z.union([report, z.array(report)]), 202: z.union([submission, report, z.array(report)]) },
  },
  list: {
    method: "GET",
    path: "/runs",
    summary: "List runs, newest first, without their objects.",
    query: z.strictObject({ policy: z.string().optional(), limit: page.min(1).max(MOST_RUNS_LISTED).optional() }),
    answers: { 200: z.array(report) },
  },
  get: {
    method: "GET",
    path: "/runs/:id",
    summary: "A run's report, with a page of its objects.",
    query: z.strictObject({
      wait,
      search: z.string().max(LONGEST_SEARCH).optional(),
      outcome: z.enum(ALL_OUTCOMES).optional(),
      offset: page.optional(),
      limit: page.max(LARGEST_PAGE).optional().describe("1,000 by default."),
    }),
    answers: { 200: report },
  },
  approve: {
    method: "POST",
    path: "/runs/:id/approve",
    summary: "Let a held run go on, past a limit too.",
    answers: { 200: report },
  },
  cancel: { method: "POST", path: "/runs/:id/cancel", summary: "Stop a run.", answers: { 200: report } },
  restore: {
    method: "POST",
    path: "/runs/:id/restore",
    summary: "Create again what a run deleted.",
    body: z.strictObject({
      objects: z.array(z.string()).optional().describe("KIND/NAME or KIND/NAMESPACE/NAME. All by default."),
      dryRun: z.boolean().optional(),
      context: z.string().min(1).optional(),
      wait: z.boolean().optional().describe("With false, the answer is the id of a run to follow."),
    }),
    answers: { 200: restoration, 202: submission },
  },
  explain: {
    method: "GET",
    path: "/explain",
    summary: "What will become of an object, or what became of it.",
    query: z.strictObject({
      kind: z.string(),
      name: z.string().min(1),
      namespace: z.string().min(1).optional(),
      context: z.string().min(1).optional(),
    }),
    answers: { 200: explanation },
  },
  paused: { method: "GET", path: "/pause", summary: "Whether deletes are paused.", answers: { 200: pause } },
  pause: { method: "POST", path: "/pause", summary: "Stop every worker's deletes.", answers: { 200: pause } },
  resume: { method: "POST", path: "/resume", summary: "End a pause.", answers: { 200: pause } },
  overview: { method: "GET", path: "/overview", summary: "The state of the installation.", answers: { 200: overview } },
} as const satisfies Record<string, Route>;
