import { hasCode, type KubeObject, loadCatalog, resourceOf } from "@kubesweep/kube";
import { type LiveWanted, ownersOf, refOf, type Target, targetOf } from "../context.ts";
import { earliest } from "../guards/index.ts";
import { record, type StageContext } from "../host.ts";
import { entryFor, judge, readsBody } from "../judge.ts";
import { labelManagers } from "../managers.ts";
import type { Gap } from "../run/report.ts";
import { distinctGaps, gapFrom } from "../scope/gaps.ts";
import { listTarget } from "../scope/reads.ts";
import { warn, warningTime } from "./warn.ts";

/** What mark learned of a target, beside its entries. */
export interface Marked {
  /** How many objects its list holds. */
  listed: number;
  wanted: LiveWanted[];
  gaps: Gap[];
  nextDue?: number;
}

/** Lists one target and records a verdict for what is garbage or kept. A list that fails is a gap. */
export async function mark(context: StageContext, index: number): Promise<void> {
  const target = targetOf(context, index);
  const marked: Marked = { listed: 0, wanted: [], gaps: [] };
  const lists = readsBody(context) ? [{ readsBody: true }] : (context.rule.lists ?? [{ readsBody: false }]);
  const results = await Promise.allSettled(
    lists.map(async (list) => {
      for await (const page of listTarget(context, target, list)) await markPage(context, index, page, marked);
    }),
  );
  for (const result of results) {
    if (result.status === "rejected" && !(await wasUninstalled(context, target, result.reason))) {
      marked.gaps.push(gapFrom(result.reason, target.resource));
    }
  }
  if (marked.listed === 0 && marked.gaps.length === 0) return;
  await context.host.store.putData(context.task, markedKey(context, index), {
    ...marked,
    gaps: distinctGaps(marked.gaps),
  });
}

/** By target. Undefined for one that was empty. */
export function markResults(context: StageContext): Promise<(Marked | undefined)[]> {
  const names = context.scope.targets.map((_, index) => markedKey(context, index));
  return context.host.store.data<Marked>(context.run.id, names);
}

function markedKey({ run }: StageContext, target: number): string {
  return `marked/${run.round}/${target}`;
}

async function markPage(context: StageContext, index: number, objects: KubeObject[], marked: Marked): Promise<void> {
  const target = targetOf(context, index);
  const judgements = await judge(context, target, objects);
  const warnings: Promise<void>[] = [];
  const entries = objects.flatMap((object, position) => {
    const judgement = judgements[position];
    if (judgement?.is === "wanted") {
      marked.wanted.push({
        ...refOf(object),
        owners: ownersOf(object),
        managers: labelManagers(object, target.selector),
      });
    } else if (judgement?.is === "kept") {
      if (judgement.gap) marked.gaps.push(judgement.gap);
      marked.nextDue = earliest(marked.nextDue, judgement.until);
    } else if (judgement?.is === "due") {
      const warnAt = warningTime(context, judgement.dueAt);
      const isTime = warnAt <= context.now();
      if (isTime) warnings.push(warn(context, target, object, judgement.dueAt));
      marked.nextDue = earliest(marked.nextDue, isTime ? judgement.dueAt : warnAt);
    }
    return entryFor(object, judgement, context, index) ?? [];
  });
  marked.listed += objects.length;
  await Promise.all([record(context, entries), ...warnings]);
}

/** The cache of kinds may be a minute old. A kind that has left the cluster since took its objects with it. */
async function wasUninstalled({ cluster }: StageContext, { resource }: Target, error: unknown): Promise<boolean> {
  if (!hasCode(error, 404)) return false;
  const catalog = await loadCatalog(cluster, { fresh: true });
  return !resourceOf(catalog, resource) && !catalog.brokenGroups.includes(resource.group);
}
