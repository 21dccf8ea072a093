import type { KubeObject } from "@kubesweep/kube";
import type { Evidence, Garbage, Guard, Kept, Plan, PlanGuard, RunContext } from "../context.ts";
import type { Gap } from "../run/report.ts";
import type { Entry } from "../run/run.ts";
import { GapError } from "../scope/gaps.ts";
import { controlled } from "./controlled.ts";
import { foreign } from "./foreign.ts";
import { holdsKept } from "./holds-kept.ts";
import { inUse } from "./in-use.ts";
import { keepMarker } from "./keep-marker.ts";
import { protectedKind } from "./protected-kind.ts";
import { stateful } from "./stateful.ts";
import { systemNamespace } from "./system-namespace.ts";
import { terminating } from "./terminating.ts";
import { wantedElsewhere } from "./wanted-elsewhere.ts";

/** Every delete passes these, in order. The first that keeps an object gives the reason. */
const GUARDS: Guard[] = [keepMarker, terminating, systemNamespace, protectedKind, controlled, stateful];

/** Then these, each on what the earlier ones left. `in-use` is last because it asks what else will go. */
const PLAN_GUARDS: PlanGuard[] = [wantedElsewhere, foreign, holdsKept, inUse];

function applies({ reason, include }: Guard | PlanGuard, { rule, policy }: RunContext): boolean {
  return !rule.lifts?.includes(reason) && !(include && policy.include?.includes(include));
}

function keptBy({ reason, include }: Guard | PlanGuard, evidence: Evidence): Kept {
  return {
    is: "kept",
    reason,
    ...evidence,
    liftedBy: evidence.isFinal ? undefined : (evidence.liftedBy ?? (include && `--include ${include}`)),
  };
}

export async function guardObject(
  object: KubeObject,
  context: RunContext,
  garbage: Garbage,
): Promise<Kept | undefined> {
  for (const guard of GUARDS) {
    if (!applies(guard, context)) continue;
    try {
      const answer = guard.keeps(object, context, garbage);
      const evidence = answer && (await answer);
      if (evidence) return keptBy(guard, evidence);
    } catch (error) {
      if (!(error instanceof GapError)) throw error;
      return keptBy(guard, { message: error.message, gap: error.gap });
    }
  }
  return undefined;
}

export interface GuardedPlan {
  planned: Entry[];
  kept: Entry[];
  gaps: Gap[];
  /** When a guard next lets go of something. */
  nextDue?: number;
}

export async function guardPlan(plan: Plan, context: RunContext): Promise<GuardedPlan> {
  const result: GuardedPlan = { planned: plan.planned, kept: [], gaps: [] };
  for (const guard of PLAN_GUARDS) {
    if (!applies(guard, context)) continue;
    const found = await guard.keeps(
      { ...plan, planned: result.planned, entries: plan.entries.concat(result.kept) },
      context,
    );
    result.planned = result.planned.filter((entry) => {
      const evidence = found.get(entry.uid);
      if (!evidence) return true;
      const { reason, message, liftedBy, gap, until } = keptBy(guard, evidence);
      result.kept.push({ ...entry, outcome: "kept", reason, message, liftedBy });
      if (gap) result.gaps.push(gap);
      result.nextDue = earliest(result.nextDue, until);
      return false;
    });
  }
  return result;
}

export function earliest(a: number | undefined, b: number | undefined): number | undefined {
  return a === undefined || b === undefined ? (a ?? b) : Math.min(a, b);
}
