import { type Cluster, grantFor, type KubeObject, qualifiedKind, type Resource } from "@kubesweep/kube";
import type { Kept, RunContext, Target } from "../context.ts";
import { guardPlan } from "../guards/index.ts";
import { openInquiry } from "../inquiry.ts";
import { entryFor, judge, judgeAt } from "../judge.ts";
import type { RunRequest } from "../run/run.ts";
import { forbiddenGap } from "../scope/gaps.ts";
import { resolveKinds } from "../scope/kinds.ts";
import { resolveOwner } from "../scope/owner.ts";
import type { Claim } from "./answers.ts";

export interface Explained {
  cluster: Cluster;
  resource: Resource;
  object: KubeObject;
  ownNamespace?: string;
  tenantAccount?: string;
}

/**
 * What a run of `request` would make of one object, by the same rule and guards. Undefined if it would pass it by.
 * The asker's own right to delete doesn't matter, since it is not the asker who would.
 */
export async function claimOf(
  subject: Explained,
  request: Omit<RunRequest, "id">,
): Promise<Omit<Claim, "by"> | undefined> {
  const { cluster, resource, object } = subject;
  const inquiry = await openInquiry(cluster, { ...request, id: "explain" }, subject.ownNamespace);
  const { policy, rule } = inquiry;
  const { namespace } = object.metadata;
  if ((policy.confinedTo ?? rule.namespace ?? namespace) !== namespace) return undefined;
  const kinds = await resolveKinds(inquiry);
  if (!kinds.resources.some((served) => qualifiedKind(served) === qualifiedKind(resource))) return undefined;

  const target: Target = { resource, selector: policy.selector, canGet: true };
  const owner = policy.owner && (await resolveOwner(inquiry, policy.owner));
  const scope = {
    targets: [target],
    named: kinds.named.map(qualifiedKind),
    owner,
    askedAt: cluster.now(),
    gaps: [],
    notes: [],
  };
  const context: RunContext = { ...inquiry, scope };

  let [judgement] = await judge(context, target, [object]);
  let at: number | undefined;
  // Follow it through time: past its due date, then past a marker that runs out. One that is put off for ever is alive.
  for (let hops = 0; hops < 2; hops++) {
    const later =
      judgement?.is === "due"
        ? judgement.dueAt
        : judgement?.is === "kept" && judgement.reason === "keep-marker" && judgement.until;
    if (!later) break;
    at = later;
    judgement = await judgeAt(at, context, target, object);
  }
  const entry = entryFor(object, judgement, context, 0);
  if (!entry) return undefined;

  const { action } = policy;
  const keeps = ({ reason, message, liftedBy }: Omit<Kept, "is">) => ({
    action,
    verdict: "keeps" as const,
    reason,
    message,
    liftedBy,
  });
  if (entry.outcome === "kept") return keeps(entry);
  const [kept] = (
    await guardPlan({ planned: [entry], entries: [entry], wanted: [] }, { ...context, now: () => at ?? cluster.now() })
  ).kept;
  if (kept) return keeps(kept);
  if (request.as) {
    const grant = await grantFor(inquiry.cluster, "delete", resource, namespace);
    if (grant !== true && !grant.includes(entry.name))
      return keeps(forbiddenGap(inquiry.cluster, "delete", resource, namespace));
  }
  return {
    action,
    verdict: "takes",
    at: at ? new Date(at).toISOString() : undefined,
    reason: entry.reason,
    message: entry.message,
  };
}
