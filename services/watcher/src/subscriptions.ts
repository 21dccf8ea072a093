import {
  type Gap,
  judge,
  openWatchContext,
  type RunContext,
  type RunRequest,
  readsBody,
  type Target,
  warningTime,
} from "@kubesweep/engine";
import type { Cluster, KubeObject } from "@kubesweep/kube";
import { type Agenda, type Due, partName, type Subject } from "@kubesweep/queue";
import type { Subscriber } from "./shared-watches.ts";

/** What a watching policy wants to see on one cluster. `lane` is that cluster's name in the policy. */
export async function subscribe(
  { cluster, lane, agenda, ownNamespace }: { cluster: Cluster; lane: string; agenda: Agenda; ownNamespace?: string },
  request: Omit<RunRequest, "id">,
): Promise<{ subscribers: Subscriber[]; gaps: Gap[] }> {
  const context = await openWatchContext(cluster, { ...request, id: "watch" }, ownNamespace);
  const policy = request.origin as Subject;
  const subscribers = context.scope.targets.map(
    (target): Subscriber => ({
      id: `${request.origin?.uid}/${request.origin?.generation}/${context.scope.owner?.uid}`,
      cluster: context.cluster,
      target,
      readsBody: readsBody(context) || context.rule.lists !== undefined,
      async receive(objects) {
        const parts = await dueParts(context, target, lane, objects);
        if (parts.length === 0) return;
        await agenda.armParts(policy, parts);
        await agenda.wake([policy], Math.min(...parts.map(({ inMs }) => inMs)));
      },
    }),
  );
  return { subscribers, gaps: context.scope.gaps };
}

/** The watcher deletes nothing. It only says when a run is worth making, and that run judges for itself. */
async function dueParts(context: RunContext, target: Target, cluster: string, objects: KubeObject[]): Promise<Due[]> {
  const { group, kind } = target.resource;
  const parts = new Map<string, Due>();
  for (const [index, judgement] of (await judge(context, target, objects)).entries()) {
    let at: number | undefined;
    if (judgement?.is === "due") at = warningTime(context, judgement.dueAt);
    else if (judgement?.is === "garbage") at = 0;
    // A run may be able to read what the watcher could not, and is where a bad TTL gets reported.
    else if (judgement?.is === "kept") at = judgement.gap || judgement.reason === "bad-ttl" ? 0 : judgement.until;
    if (at === undefined) continue;
    const part = {
      cluster,
      narrow: { group, kind, namespace: objects[index]?.metadata.namespace },
      inMs: Math.max(0, at - context.now()),
    };
    if (part.inMs < (parts.get(partName(part))?.inMs ?? Number.POSITIVE_INFINITY)) parts.set(partName(part), part);
  }
  return [...parts.values()];
}
