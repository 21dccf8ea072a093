import type { Gap } from "@kubesweep/graph";
import type { Cluster, KubeObject } from "@kubesweep/kube";
import { readsBody } from "@kubesweep/plan";
import { type Agenda, type Due, partName, type Subject } from "@kubesweep/queue";
import {
  type CandidateList,
  judgeAll,
  openContext,
  type RunContext,
  type RunRequest,
  warningTime,
} from "@kubesweep/run";
import type { Subscriber } from "./shared-watches.ts";

/** What a watching policy wants to see on one cluster. `context` is that cluster's name in the policy. */
export async function subscribe(
  {
    cluster,
    context: name,
    agenda,
    ownNamespace,
  }: { cluster: Cluster; context: string; agenda: Agenda; ownNamespace?: string },
  request: Omit<RunRequest, "id">,
): Promise<{ subscribers: Subscriber[]; gaps: Gap[] }> {
  const context = await openContext(cluster, request, "watch", ownNamespace);
  const policy = request.origin as Subject;
  const subscribers = context.scope.lists.map(
    (list): Subscriber => ({
      id: `${request.origin?.uid}/${request.origin?.generation}/${context.scope.owner?.uid}`,
      cluster: context.cluster,
      list,
      readsBody: readsBody(context) || context.rule.lists !== undefined,
      async receive(objects) {
        const parts = await dueParts(context, list, name, objects);
        if (parts.length === 0) return;
        await agenda.armParts(policy, parts);
        await agenda.wake([policy], Math.min(...parts.map(({ inMs }) => inMs)));
      },
    }),
  );
  return { subscribers, gaps: context.scope.gaps };
}

/** The watcher deletes nothing. It only says when a run is worth making, and that run judges for itself. */
async function dueParts(
  context: RunContext,
  list: CandidateList,
  cluster: string,
  objects: KubeObject[],
): Promise<Due[]> {
  const { group, kind } = list.resource;
  const parts = new Map<string, Due>();
  for (const [index, judgement] of (await judgeAll(context, list, objects)).entries()) {
    let at: number | undefined;
    if (judgement?.is === "due") at = warningTime(context, judgement.dueAt);
    else if (judgement?.is === "candidate") {
      const { outcome, reason, gap, until } = judgement.entry;
      // A run may be able to read what the watcher could not, and is where a bad TTL gets reported.
      at = outcome === "planned" || gap || reason === "bad-ttl" ? 0 : until;
    }
    if (at === undefined) continue;
    const part = {
      cluster,
      narrow: { group, kind, namespace: objects[index]?.metadata.namespace },
      inMs: Math.max(0, at - context.own.now()),
    };
    if (part.inMs < (parts.get(partName(part))?.inMs ?? Number.POSITIVE_INFINITY)) parts.set(partName(part), part);
  }
  return [...parts.values()];
}
