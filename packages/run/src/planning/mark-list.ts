import { distinctGaps, LookUps, listGap, withLookUps } from "@kubesweep/graph";
import type { KubeObject, Page } from "@kubesweep/kube";
import { type Entry, earliest, type Judgement, judge, readsBody } from "@kubesweep/plan";
import { parseDuration } from "@kubesweep/policy";
import type { CandidateList, Marked } from "../model/scope.ts";
import { pagesOf } from "../scope/reads.ts";
import type { RunContext } from "../scope/setup.ts";

/** Judges objects of one list, and reads whatever the rule or a guard looks up for that. */
export function judgeAll(
  context: RunContext,
  list: CandidateList,
  objects: KubeObject[],
  now = context.own.now(),
): Promise<Judgement[]> {
  const lookUps = new LookUps();
  return withLookUps(context, lookUps, () => judge(objects, list, { ...context, now, lookUps }));
}

/** When to warn of an object that is due: `dueAt` itself if the policy gives no warning. */
export function warningTime({ policy }: RunContext, dueAt: number): number {
  return dueAt - parseDuration(policy.warnBefore ?? "0");
}

export interface Marking {
  /** Judges as of this time, in place of the present. */
  at?: number;
  found(entries: Entry[]): unknown;
  /** Given each object whose time for a warning has come. Returns the entry to warn of, if any. */
  expiring?(object: KubeObject, dueAt: number): Promise<Entry | undefined>;
}

/** Pages through one list, and hands on its candidates as they arrive. A list that fails is a gap. */
export async function markList(context: RunContext, list: CandidateList, marking: Marking): Promise<Marked> {
  const marked: Marked = {
    listed: 0,
    wanted: [],
    expiring: [],
    gaps: [],
  };

  let isAllKnown = !list.fieldSelector && !list.names;
  const versions = new Set<string>();

  async function markPage({ objects, resourceVersion }: Page): Promise<void> {
    versions.add(resourceVersion);
    const now = marking.at ?? context.own.now();
    const entries: Entry[] = [];
    const warnings: (Promise<Entry | undefined> | undefined)[] = [];
    (await judgeAll(context, list, objects, now)).forEach((judgement, index) => {
      if (!judgement || judgement.is === "due") isAllKnown = false;
      if (judgement?.is === "candidate") entries.push(judgement.entry);
      else if (judgement?.is === "wanted") marked.wanted.push(judgement.node);
      else if (judgement?.is === "due") {
        const warnAt = warningTime(context, judgement.dueAt);
        if (warnAt <= now) warnings.push(marking.expiring?.(objects[index] as KubeObject, judgement.dueAt));
        marked.nextDue = earliest(marked.nextDue, warnAt <= now ? judgement.dueAt : warnAt);
      }
    });
    marked.listed += objects.length;
    const [expiring] = await Promise.all([Promise.all(warnings), entries.length > 0 && marking.found(entries)]);
    marked.expiring.push(...expiring.filter((entry) => entry !== undefined));
  }

  const parts = readsBody(context) ? [{ readsBody: true }] : (context.rule.lists ?? [{ readsBody: false }]);
  const results = await Promise.allSettled(
    parts.map(async (part) => {
      for await (const page of pagesOf(context, list, part)) await markPage(page);
    }),
  );
  for (const result of results) {
    const gap = result.status === "rejected" && (await listGap(context.cluster, list.resource, result.reason));
    if (gap) marked.gaps.push(gap);
  }
  const [knownAt] = isAllKnown && versions.size === 1 && marked.gaps.length === 0 ? versions : [];
  return { ...marked, knownAt, gaps: distinctGaps(marked.gaps) };
}
