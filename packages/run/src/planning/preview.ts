import { distinctGaps } from "@kubesweep/graph";
import { type Cluster, type KubeObject, qualifiedKind, type Resource } from "@kubesweep/kube";
import type { Decision, Entry } from "@kubesweep/plan";
import pMap from "p-map";
import type { CandidateList } from "../model/scope.ts";
import { type RunContext, setUp } from "../scope/setup.ts";
import { readAndDecide } from "./decision.ts";
import { judgeAll, markList } from "./mark-list.ts";

/**
 * The plan that a run would make at some time if nothing changed until then, by the run's own marking and decision, but
 * in memory and with no record. `known` are candidates that count even if their lists can't be read.
 */
export async function previewPlan(context: RunContext, at?: number, known: Entry[] = []): Promise<Decision> {
  const entries = new Map(known.map((entry) => [entry.uid, entry]));
  const found = (candidates: Entry[]): void => {
    for (const entry of candidates) entries.set(entry.uid, entry);
  };
  const mark = (list: CandidateList) => markList(context, list, { at, found });
  const marked = await pMap(context.scope.lists, mark, { concurrency: context.own.connection.concurrency });
  const decision = await readAndDecide(context, [...entries.values()], { at, notBefore: context.request.requestedAt });
  return {
    ...decision,
    gaps: distinctGaps([...context.scope.gaps, ...marked.flatMap(({ gaps }) => gaps), ...decision.gaps]),
  };
}

/** The plan of a run whose only candidate is this object. No evidence that was read before `notBefore` is used. */
export async function previewAlone(
  own: Cluster,
  request: RunContext["request"],
  resource: Resource,
  object: KubeObject,
  notBefore: number,
): Promise<Decision> {
  const scope = { lists: [], named: [qualifiedKind(resource)], askedAt: own.now(), gaps: [], notes: [] };
  const context = { ...(await setUp(own, { ...request, requestedAt: notBefore })), scope };
  const [judgement] = await judgeAll(context, { resource, canGet: true }, [object]);
  return previewPlan(context, undefined, judgement?.is === "candidate" ? [judgement.entry] : []);
}
