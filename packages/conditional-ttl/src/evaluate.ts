import { setImmediate as yieldTurn } from "node:timers/promises";
import { CelError, compile, type Expression, Withheld } from "@kubesweep/cel";
import { activeMarker, markersIn } from "@kubesweep/graph";
import { withoutSecrets } from "@kubesweep/plan";
import { type Condition, InputError, timestamp, validate } from "@kubesweep/policy";
import { sinkRefusal } from "./cloud-event.ts";
import { backoff, expiryOf, type LookAgain, type ReconcileHost, retryPeriod, tenantCluster } from "./host.ts";
import { type ConditionalTtl, type RecordedTarget, specSchema } from "./schema.ts";
import { recordTargets, resolveTargets } from "./targets.ts";

export interface Evaluation extends Pick<Condition, "status" | "reason" | "message"> {
  lookAgain?: LookAgain;
  /** Set when everything holds. */
  targets?: RecordedTarget[];
}

const WHILE_PAUSED_MS = 5000;

/** Whether a ConditionalTTL's time has come, and if not, what it waits for. It only reads. */
export async function evaluate(host: ReconcileHost, cttl: ConditionalTtl): Promise<Evaluation> {
  const { cluster, allowedSinks } = host;
  const compiled = compileSpec(cttl);
  if (!Array.isArray(compiled)) return compiled;

  const expiry = expiryOf(cttl);
  if (cluster.now() < expiry) {
    return {
      status: "Unknown",
      reason: "NotExpired",
      message: `Expires at ${timestamp(expiry)}.`,
      lookAgain: expiry - cluster.now(),
    };
  }
  const lookAgain = retryPeriod(cttl);
  const refusal = cttl.spec.cloudEventSink && sinkRefusal(cttl.spec.cloudEventSink, allowedSinks);
  if (refusal) return { status: "False", reason: "SinkNotAllowed", message: refusal, lookAgain };

  let targets: RecordedTarget[];
  try {
    const resolved = await resolveTargets(tenantCluster(host, cttl), cttl.metadata.namespace, cttl.spec.targets ?? []);
    const included = resolved
      .filter(({ spec }) => spec.includeWhenEvaluating)
      .map(({ spec, state }) => [spec.name, state((object) => withoutSecrets(object, (what) => new Withheld(what)))]);
    const unmet = await firstUnmet(
      compiled,
      { ...Object.fromEntries(included), time: new Date(cluster.now()) },
      lookAgain,
    );
    if (unmet) return unmet;
    targets = recordTargets(resolved);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const failing = cttl.status?.conditions?.find(({ reason }) => reason === "TargetResolveError");
    const wait = backoff(failing ? cluster.now() - Date.parse(failing.lastTransitionTime) : 0);
    return { status: "False", reason: "TargetResolveError", message: error.message, lookAgain: wait };
  }

  const waiting = (reason: string, why: string, wait = lookAgain): Evaluation => ({
    status: "True",
    reason,
    message: `The conditions hold, but ${why}.`,
    lookAgain: wait,
  });
  const marker = activeMarker(markersIn(cttl.metadata), cluster.now());
  if (marker) return waiting("Kept", `this ConditionalTTL is ${marker.message}`);
  const halt = await host.halt();
  if (halt === "paused") return waiting("Paused", "kubesweep is paused", WHILE_PAUSED_MS);
  if (halt) return waiting("ReportOnly", "kubesweep runs with --report-only");
  return { status: "True", reason: "Terminating", message: "The conditions hold.", targets };
}

/** The conditions, or why this spec can never be acted on. */
export function compileSpec({ spec }: ConditionalTtl): Expression[] | Evaluation {
  let index = 0;
  try {
    const { targets = [], conditions = [] } = validate(specSchema, spec ?? {});
    const variables = ["time", ...targets.filter((target) => target.includeWhenEvaluating).map(({ name }) => name)];
    return conditions.map((source) => {
      index++;
      return compile(source, variables);
    });
  } catch (error) {
    if (error instanceof InputError) return { status: "False", reason: "InvalidSpec", message: error.message };
    if (error instanceof CelError)
      return { status: "False", reason: "ConditionCompileError", message: `Condition ${index}: ${error.message}` };
    throw error;
  }
}

/** They run in order, and the first error ends it. One that is false doesn't, so that a later one's error shows. */
async function firstUnmet(
  conditions: Expression[],
  bindings: Record<string, unknown>,
  lookAgain: number,
): Promise<Evaluation | undefined> {
  let unmet: Evaluation | undefined;
  for (const [index, condition] of conditions.entries()) {
    // Each may compute for a second, and the worker's other jobs must keep their locks.
    await yieldTurn();
    try {
      if (!condition.test(bindings)) {
        unmet ??= {
          status: "True",
          reason: "WaitingForConditions",
          message: `Condition ${index + 1} does not hold.`,
          lookAgain,
        };
      }
    } catch (error) {
      if (!(error instanceof CelError)) throw error;
      const message = `Condition ${index + 1}: ${error.message}`;
      return error.kind === "not-boolean"
        ? { status: "False", reason: "ConditionResultNotBoolean", message }
        : { status: "False", reason: "ConditionEvaluationError", message, lookAgain };
    }
  }
  return unmet;
}
