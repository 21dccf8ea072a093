import { ApiError, type KubeObject } from "@kubesweep/kube";
import pMap from "p-map";
import { targetOf } from "../context.ts";
import { waitsFor } from "../guards/terminating.ts";
import type { StageContext } from "../host.ts";
import { entryFor, judge } from "../judge.ts";
import type { Entry } from "../run/run.ts";
import { grantAdvice } from "../scope/gaps.ts";
import { refusalText } from "../secrets.ts";

// What save and sweep share: both take planned entries to the present.

export const BATCH_SIZE = 100;

export async function plannedEntries({ host, run }: StageContext, uids: string[]): Promise<Entry[]> {
  return (await host.store.entries(run.id, uids)).filter(({ outcome }) => outcome === "planned");
}

export function batches(entries: Entry[], size = BATCH_SIZE): string[][] {
  return Array.from({ length: Math.ceil(entries.length / size) }, (_, index) =>
    entries.slice(index * size, (index + 1) * size).map(({ uid }) => uid),
  );
}

/** A planned entry, given its object as it is now. It stays planned only if that version is garbage too. */
export async function rejudge(context: StageContext, entry: Entry, object: KubeObject | undefined): Promise<Entry> {
  if (!object) return { ...entry, outcome: "gone" };
  const { metadata } = object;
  if (metadata.uid !== entry.uid) {
    return { ...entry, outcome: "kept", reason: "changed", message: "created again since the plan" };
  }
  if (metadata.resourceVersion === entry.resourceVersion) return entry;
  const [judgement] = await judge(context, targetOf(context, entry.target), [object]);
  const current = entryFor(object, judgement, context, entry.target);
  if (metadata.deletionTimestamp && current?.outcome !== "planned" && !entry.force) {
    return { ...entry, outcome: "gone", message: entry.message + waitsFor(metadata) };
  }
  return current ?? { ...entry, outcome: "kept", reason: "changed", message: "no longer garbage since the plan" };
}

/**
 * Settles entries side by side, and passes on each result. A request that fails is that entry's outcome alone. Any
 * other error starts no more, and is thrown once those under way have been passed on.
 */
export async function settleEach(
  context: StageContext,
  entries: Entry[],
  settle: (entry: Entry) => Promise<Entry>,
  onSettled: (result: Entry, before: Entry) => void,
): Promise<void> {
  const errors: unknown[] = [];
  const settleOne = async (entry: Entry): Promise<void> => {
    if (errors.length > 0) return;
    try {
      context.signal.throwIfAborted();
      onSettled(await settle(entry), entry);
    } catch (error) {
      if (error instanceof ApiError) onSettled(failed(context, entry, error), entry);
      else errors.push(error);
    }
  };
  await pMap(entries, settleOne, { concurrency: context.cluster.connection.concurrency });
  if (errors.length > 0) throw errors[0];
}

function failed({ cluster }: StageContext, entry: Entry, error: ApiError): Entry {
  const { code, message } = error;
  const refused = code >= 400 && code < 500;
  const advice = code === 403 && message.includes("cannot") ? grantAdvice(cluster) : "";
  return {
    ...entry,
    outcome: "failed",
    reason: refused ? "refused" : "error",
    message: refusalText(entry, error) + advice,
  };
}
