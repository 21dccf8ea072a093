import { deployerText, grantAdvice, refusalText } from "@kubesweep/graph";
import { ApiError, type KubeObject } from "@kubesweep/kube";
import { type Entry, waitsFor, withFate } from "@kubesweep/plan";
import pMap from "p-map";
import { judgeAll } from "../planning/mark-list.ts";
import { listAt, type StageContext } from "./stage.ts";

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
  const changed = (message: string): Entry => withFate(entry, { outcome: "kept", reason: "changed", message });
  // It is another object, so the old one's owners are not its owners.
  if (metadata.uid !== entry.uid) return { ...changed("created again since the plan"), owners: undefined };
  if (metadata.resourceVersion === entry.resourceVersion) return entry;
  const [judgement] = await judgeAll(context, listAt(context, entry.list), [object]);
  const current = judgement?.is === "candidate" ? judgement.entry : undefined;
  if (metadata.deletionTimestamp && current?.outcome !== "planned" && !entry.force) {
    return {
      ...entry,
      outcome: "gone",
      message: entry.message + waitsFor(metadata.finalizers),
      finalizers: metadata.finalizers,
    };
  }
  if (!current) return changed("no longer garbage since the plan");
  const { list, round, depth, consequences } = entry;
  if (current.outcome !== "planned") return { ...current, list, round };
  // The decision rested on these, and only it can weigh others.
  const [before, after] = [entry, current].map(
    ({ deployer, isAuthorsWish }) => `${deployer && deployerText(deployer)} ${isAuthorsWish}`,
  );
  return before === after
    ? { ...current, list, round, depth, consequences }
    : changed("its TTL or its deployer changed since the plan");
}

/**
 * Settles entries side by side, and passes on each result. A request that fails is that entry's outcome alone. Any
 * other error starts no more, and is thrown once those under way have been passed on.
 */
export async function settleEach<T extends Entry>(
  context: Pick<StageContext, "cluster" | "signal">,
  entries: T[],
  settle: (entry: T) => Promise<T>,
  onSettled: (result: T, before: T) => void,
): Promise<void> {
  const errors: unknown[] = [];
  const settleOne = async (entry: T): Promise<void> => {
    if (errors.length > 0) return;
    try {
      context.signal.throwIfAborted();
      onSettled(await settle(entry), entry);
    } catch (error) {
      if (error instanceof ApiError) onSettled({ ...entry, ...failed(context, entry, error) }, entry);
      else errors.push(error);
    }
  };
  await pMap(entries, settleOne, { concurrency: context.cluster.connection.concurrency });
  if (errors.length > 0) throw errors[0];
}

function failed({ cluster }: Pick<StageContext, "cluster">, entry: Entry, error: ApiError): Entry {
  const { code, message } = error;
  const refused = code >= 400 && code < 500;
  const advice = code === 403 && message.includes("cannot") ? grantAdvice(cluster) : "";
  return withFate(entry, {
    outcome: "failed",
    reason: refused ? "refused" : "error",
    message: refusalText(entry, error) + advice,
  });
}
