import type { Entry } from "@kubesweep/plan";
import type { Host } from "../host.ts";
import type { Run, Task } from "../model/run.ts";
import type { CandidateList, Marked } from "../model/scope.ts";
import type { RunContext } from "../scope/setup.ts";

/** What a stage works with. */
export interface StageContext extends RunContext {
  host: Host;
  run: Run;
  task: Task;
  signal: AbortSignal;
}

export function listAt({ scope }: RunContext, index: number | undefined): CandidateList {
  return scope.lists[index as number] as CandidateList;
}

/** Tells the host what has become of objects. What is planned or cascaded has not happened yet. */
export function announce({ host, run, own }: StageContext, entries: Entry[]): void {
  host.onOutcomes?.(
    run,
    entries.filter(({ outcome }) => outcome !== "planned" && outcome !== "cascaded"),
    own.now(),
  );
}

export async function record(context: StageContext, entries: Entry[], dropped: string[] = []): Promise<void> {
  if (entries.length + dropped.length === 0) return;
  await context.host.store.putEntries(context.task, entries, dropped);
  announce(context, entries);
}

/** By list. Undefined for one that was empty. */
export function markResults({ host, run, scope }: StageContext): Promise<(Marked | undefined)[]> {
  return host.store.data(
    run.id,
    scope.lists.map((_, index) => `marked/${run.round}/${index}` as const),
  );
}
