import { distinctGaps, profileOf } from "@kubesweep/graph";
import { type Entry, isBackedUp, nextWave } from "@kubesweep/plan";
import type { RunStatus, Work } from "../model/run.ts";
import type { Deciding } from "../planning/decision.ts";
import { batches } from "./batch.ts";
import { decideAgain } from "./decide-again.ts";
import { countsIn, isFresh } from "./decided.ts";
import { workToSaveCascaded, workToSavePlanned } from "./save.ts";
import type { StageContext } from "./stage.ts";

export interface Scheduled {
  status: Partial<Pick<RunStatus, "gaps" | "decided" | "hasBackup">>;
  work: Work[];
}

/**
 * The next work of a plan that has consent. All of it is saved before any of it goes, because one delete may cascade
 * to another planned object. Then it is swept in waves, each on a decision that still stands.
 */
export async function schedule(context: StageContext): Promise<Scheduled> {
  const { host, run, policy } = context;
  const counts = await host.store.counts(run.id);
  if (counts.planned === 0 && counts.deleted + counts.gone === run.decided?.going) return { status: {}, work: [] };
  if (run.saved && run.onlySaves) return { status: {}, work: [] };

  const mustSave = isBackedUp(policy) && !run.saved;
  const stored = await host.store.entries(run.id);
  const times = reasonToDecideAgain(context, stored, mustSave);
  const { entries, decided } = times
    ? await decideAgain(context, stored, times)
    : { entries: stored, decided: run.decided };
  const status = { decided, gaps: distinctGaps([...run.gaps, ...entries.flatMap(({ gap }) => gap ?? [])]) };

  const wave = nextWave(entries);
  if (mustSave && wave.length > 0)
    return {
      status: { ...status, hasBackup: true },
      work: [...(await workToSavePlanned(context, entries)), ...workToSaveCascaded(entries)],
    };
  // What the decision kept may have brought the containers' turn forward.
  if (isOfContainers(wave) && !times?.contentsNotBefore) return { status, work: [{ stage: "schedule" }] };
  return { status, work: batches(wave).map((uids) => ({ stage: "sweep", uids })) };
}

function isOfContainers([first]: Entry[]): boolean {
  return first !== undefined && profileOf(first).contains !== undefined;
}

/** How new the evidence must be, or undefined if the last decision still stands. */
function reasonToDecideAgain({ run, own }: StageContext, entries: Entry[], mustSave: boolean): Deciding | undefined {
  const { decided, evidenceAfter = Date.now() } = run;
  const { going, held } = countsIn(entries);
  // What has survived, or is held by a finalizer, may need something that is still planned.
  if (decided && (going < decided.going || held > decided.held))
    return { notBefore: Date.now(), contentsNotBefore: Date.now() };
  if (!mustSave && isOfContainers(nextWave(entries)))
    return { notBefore: evidenceAfter, contentsNotBefore: Date.now() };
  return isFresh(decided, own.now()) ? undefined : { notBefore: evidenceAfter };
}
