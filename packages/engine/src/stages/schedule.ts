import { qualifiedKind } from "@kubesweep/kube";
import { isConfig } from "../guards/in-use.ts";
import { guardPlan } from "../guards/index.ts";
import { CRD_KIND } from "../guards/protected-kind.ts";
import { record, type StageContext } from "../host.ts";
import { isBackedUp } from "../rules/index.ts";
import { isStale } from "../run/moves.ts";
import type { Gap } from "../run/report.ts";
import type { Entry, Work } from "../run/run.ts";
import { distinctGaps } from "../scope/gaps.ts";
import { BATCH_SIZE, batches } from "./batch.ts";
import { markResults } from "./mark.ts";

/** One list costs about as much as reading a tenth of its objects one by one. */
const LIST_FROM_SHARE = 0.1;
const LIST_FROM_COUNT = 10;

/**
 * The next work of a plan that has consent. All of it is saved before any of it goes, because one delete may cascade
 * to another planned object. Then it is swept in waves.
 */
export async function schedule(context: StageContext): Promise<{ work: Work[]; gaps: Gap[] }> {
  const { host, run } = context;
  const counts = await host.store.counts(run.id);
  const hasSurvivors = counts.planned + counts.deleted + counts.gone < (run.planned ?? 0);
  if (counts.planned === 0 && !hasSurvivors) return { work: [], gaps: run.gaps };
  const entries = await host.store.entries(run.id);
  let planned = entries.filter(({ outcome }) => outcome === "planned");
  let gaps = distinctGaps([...run.gaps, ...entries.flatMap(({ gap }) => gap ?? [])]);
  if (isBackedUp(run) && !run.saved) return { work: await saveWork(context, planned), gaps };
  if (run.saved) await host.backups.makeRoom(run.id);

  // Review counted on the whole plan going. What has survived since may need, or be held by, something still in it.
  // So may what has appeared during a long sweep, or a long wait for a worker.
  if (hasSurvivors || isStale(run)) {
    const wanted = (await markResults(context)).flatMap((result) => result?.wanted ?? []);
    const guarded = await guardPlan({ planned, entries, wanted }, context);
    await record(context, guarded.kept);
    planned = guarded.planned;
    gaps = distinctGaps([...gaps, ...guarded.gaps]);
  }
  const first = planned.reduce((lowest, entry) => Math.min(lowest, waveOf(entry)), Number.POSITIVE_INFINITY);
  const wave = planned.filter((entry) => waveOf(entry) === first);
  return { work: batches(wave).map((uids) => ({ stage: "sweep", uids })), gaps };
}

/** What other objects rely on goes after them, and last what may take this identity's own rights with it. */
function waveOf(entry: Entry): number {
  const kind = qualifiedKind(entry);
  if (isConfig(entry)) return 1;
  if (kind === "Namespace" || kind === CRD_KIND) return 2;
  return kind === "ServiceAccount" || entry.group === "rbac.authorization.k8s.io" ? 3 : 0;
}

async function saveWork(context: StageContext, planned: Entry[]): Promise<Work[]> {
  const results = await markResults(context);
  const byTarget: Entry[][] = context.scope.targets.map(() => []);
  for (const entry of planned) byTarget[entry.target]?.push(entry);
  return byTarget.flatMap((entries, target): Work[] => {
    const byList = entries.length >= Math.max(LIST_FROM_COUNT, LIST_FROM_SHARE * (results[target]?.listed ?? 0));
    return batches(entries, byList ? entries.length : BATCH_SIZE).map((uids) => ({
      stage: "save",
      target,
      uids,
      byList,
    }));
  });
}
