import { forbiddenGap, refOf } from "@kubesweep/graph";
import { type Cluster, grantFor, type KubeObject, qualifiedKind, sameKind } from "@kubesweep/kube";
import { type Entry, earliest, type Judgement } from "@kubesweep/plan";
import type { Forecast } from "../model/answers.ts";
import { groundsOf } from "../model/grounds.ts";
import type { RunRequest } from "../model/run.ts";
import type { CandidateList } from "../model/scope.ts";
import { judgeAll } from "../planning/mark-list.ts";
import { previewPlan } from "../planning/preview.ts";
import { resolveKinds } from "../scope/kinds.ts";
import { resolveOwner } from "../scope/owner.ts";
import { resolveScope } from "../scope/resolve.ts";
import { type RunContext, setUp } from "../scope/setup.ts";

/** A live object that someone asks about. */
export interface Explained {
  cluster: Cluster;
  object: KubeObject;
  /** The object, and every object whose delete could take it. */
  lineage: KubeObject[];
  ownNamespace?: string;
  tenantAccount?: string;
  /** So that all the forecasts of one answer share their evidence. */
  askedAt: number;
  /** The same moment, on the API server's clock. */
  now: number;
}

export interface ForecastOptions {
  /** The time of the first run at or after a time. At once, by default. */
  runTime?(time: number): Promise<number> | number;
  /** The run's only candidates are in the lineage, so its scope is not listed. */
  isAlone?: boolean;
  /** Looks no further than the first run. */
  isFirstRunOnly?: boolean;
}

/** A due date, then a marker that runs out, for the object and an owner. What is put off more often never comes due. */
const MOST_RUNS = 5;

/**
 * What runs of `request` will make of an object: the plan of each run at which its fate could change, until one takes it.
 * Undefined if they pass it by. The asker needs no right to delete, since it is not the asker who would.
 */
export async function forecast(
  subject: Explained,
  request: Omit<RunRequest, "id">,
  { runTime = (time) => time, isAlone, isFirstRunOnly }: ForecastOptions = {},
): Promise<Omit<Forecast, "by"> | undefined> {
  const { object, now } = subject;
  const { context, members } = await lineageInScope(subject, request);
  const { action } = request.policy;
  let whole: RunContext | undefined;
  let kept: Entry | undefined;

  for (
    let runs = 0, from: number | undefined = now;
    from !== undefined && runs < (isFirstRunOnly ? 1 : MOST_RUNS);
    runs++
  ) {
    const at: number = await runTime(from);
    const judgements: Judgement[] = (
      await Promise.all(members.map(({ list, member }) => judgeAll(context, list, [member], at)))
    ).flat();
    let entries = judgements.flatMap((judgement) => (judgement?.is === "candidate" ? judgement.entry : []));
    let limit: string | undefined;
    const planned = entries.filter(({ outcome }) => outcome === "planned");
    if (planned.length > 0) {
      const refusal = request.as && (await refusalOf(context, members, planned));
      if (refusal) return { action, verdict: "keeps", reason: "forbidden", message: refusal };
      whole ??= isAlone ? context : { ...context, scope: await resolveScope(context) };
      const decision = await previewPlan(whole, at, entries);
      entries = decision.entries.filter(({ uid }) => subject.lineage.some(({ metadata }) => metadata.uid === uid));
      limit = decision.limit?.message;
    }

    const own = entries.find(({ uid }) => uid === object.metadata.uid);
    if (own && own.outcome !== "kept") {
      const grounds = groundsOf(own);
      return {
        action: limit && action === "delete" ? "approve" : action,
        verdict: "takes",
        at: at > now ? new Date(at).toISOString() : undefined,
        with: own.with,
        ...grounds,
        message: limit ? `${grounds.message}. ${limit.slice(0, -1)}` : grounds.message,
      };
    }
    kept = own ?? kept;
    const changes = [
      ...judgements.map((judgement) => (judgement?.is === "due" ? judgement.dueAt : undefined)),
      ...entries.map(({ until }) => until),
    ];
    from = changes.reduce(earliest, undefined);
  }
  return kept && { action, verdict: "keeps", ...groundsOf(kept) };
}

interface Member {
  member: KubeObject;
  list: CandidateList;
}

/** The members of the lineage that the policy would list, and a context that lists nothing. It makes no request for that. */
async function lineageInScope(
  subject: Explained,
  request: Omit<RunRequest, "id">,
): Promise<{ context: RunContext; members: Member[] }> {
  const { cluster, lineage, ownNamespace, askedAt } = subject;
  const setup = await setUp(cluster, { ...request, requestedAt: askedAt }, ownNamespace);
  const { policy, rule } = setup;
  const kinds = await resolveKinds(setup);
  const members = lineage.flatMap((member) => {
    const resource = kinds.resources.find((served) => sameKind(served, refOf(member)));
    const namespace = policy.confinedTo ?? rule.namespace;
    return resource && (namespace ?? member.metadata.namespace) === member.metadata.namespace
      ? { member, list: { resource, selector: policy.selector, canGet: true } }
      : [];
  });
  const owner = policy.owner && members.length > 0 ? await resolveOwner(setup, policy.owner) : undefined;
  const scope = {
    lists: [],
    named: kinds.named.map(qualifiedKind),
    owner,
    askedAt: cluster.now(),
    gaps: [],
    notes: [],
  };
  return { context: { ...setup, verb: request.as ? "delete" : "list", scope }, members };
}

/** Why a tenant could delete none of these, if it could not. */
async function refusalOf({ cluster }: RunContext, members: Member[], planned: Entry[]): Promise<string | undefined> {
  let refusal: string | undefined;
  for (const { uid, namespace, name } of planned) {
    const { resource } = (members.find(({ member }) => member.metadata.uid === uid) as Member).list;
    const grant = await grantFor(cluster, "delete", resource, namespace);
    if (grant === true || grant.includes(name)) return undefined;
    refusal ??= forbiddenGap(cluster, "delete", resource, namespace).message;
  }
  return refusal;
}
