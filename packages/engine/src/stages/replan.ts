import { loadCatalog, resourceOf } from "@kubesweep/kube";
import pMap from "p-map";
import type { StageContext } from "../host.ts";
import type { Entry } from "../run/run.ts";
import { GapError } from "../scope/gaps.ts";
import { lookUp } from "../scope/reads.ts";

// A plan that is approved late is marked and reviewed again, and only what is in both plans goes.

/** Its message is also how an entry that mark did not find again is recognised. */
const SET_ASIDE = {
  outcome: "kept",
  reason: "changed",
  message: "no longer garbage when the plan was made again",
} as const;

/** Before the new round: remembers what was approved, and unplans it until mark finds it once more. */
export async function setPlanAside(context: StageContext): Promise<void> {
  const { host, task } = context;
  // A delete that failed before a pause is tried again.
  const planned = (await host.store.entries(task.runId)).filter(
    ({ outcome }) => outcome === "planned" || outcome === "failed",
  );
  if (!(await approvedUids(context)))
    await host.store.putData(
      task,
      approvedKey(context),
      planned.map(({ uid }) => uid),
    );
  await host.store.putEntries(
    task,
    planned.map((entry) => ({ ...entry, ...SET_ASIDE })),
  );
}

/** After it: the entries that differ between the two plans, as they should now read. */
export async function differencesFromApproved(context: StageContext, entries: Entry[]): Promise<Entry[]> {
  if (context.run.round === 0) return [];
  const approved = new Set(await approvedUids(context));
  const latecomers = entries
    .filter(({ uid, outcome }) => outcome === "planned" && !approved.has(uid))
    .map(
      (entry): Entry => ({ ...entry, outcome: "kept", reason: "not-approved", message: "not in the approved plan" }),
    );

  const catalog = await loadCatalog(context.cluster);
  const ifGone = async (entry: Entry): Promise<Entry[]> => {
    const resource = resourceOf(catalog, entry);
    try {
      return resource && !(await lookUp(context, resource, entry)) ? [{ ...entry, outcome: "gone", message: "" }] : [];
    } catch (error) {
      if (error instanceof GapError) return [];
      throw error;
    }
  };
  const unfound = entries.filter(({ uid, message }) => approved.has(uid) && message === SET_ASIDE.message);
  return [
    ...latecomers,
    ...(await pMap(unfound, ifGone, { concurrency: context.cluster.connection.concurrency })).flat(),
  ];
}

async function approvedUids(context: StageContext): Promise<string[] | undefined> {
  return (await context.host.store.data<string[]>(context.run.id, [approvedKey(context)]))[0];
}

function approvedKey({ run }: StageContext): string {
  return `approved/${run.round}`;
}
