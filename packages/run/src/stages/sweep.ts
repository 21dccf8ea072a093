import { deleteObject } from "@kubesweep/kube";
import { type Entry, isBackedUp, waitsFor, withFate } from "@kubesweep/plan";
import { readAgain } from "../scope/reads.ts";
import { plannedEntries, rejudge, settleEach } from "./batch.ts";
import { decideAgain } from "./decide-again.ts";
import { isFresh } from "./decided.ts";
import { backUp } from "./save.ts";
import { listAt, record, type StageContext } from "./stage.ts";

const PROPAGATION = { background: "Background", foreground: "Foreground", orphan: "Orphan" } as const;
const MOST_CONFLICTS = 10;

/** Deletes a batch. Whatever stops it, what went is recorded. It throws a NotSentError once the evidence is stale. */
export async function sweep(context: StageContext, uids: string[]): Promise<void> {
  const { host, run, task, own } = context;
  let { decided } = run;
  // Without this, a run whose tasks always wait in a queue for longer than evidence lasts would never delete.
  if (task.index === 0 && !isFresh(decided, own.now())) {
    ({ decided } = await decideAgain(context, await host.store.entries(run.id), { notBefore: Date.now() }));
  }
  const maySend = (): boolean => isFresh(decided, own.now());
  const settled: Entry[] = [];
  try {
    const entries = await plannedEntries(context, uids);
    await settleEach(
      context,
      entries,
      (entry) => remove(context, entry, maySend),
      (result) => settled.push(result),
    );
  } finally {
    await record(context, settled);
  }
}

/** The only DELETE of garbage that kubesweep sends: one version, which was judged and saved. */
async function remove(context: StageContext, planned: Entry, maySend: () => boolean): Promise<Entry> {
  const { cluster, policy, signal } = context;
  const list = listAt(context, planned.list);
  const propagationPolicy = PROPAGATION[policy.cascade ?? "background"];
  let entry = planned;
  for (let conflicts = 0; conflicts < MOST_CONFLICTS; conflicts++) {
    const gracePeriodSeconds = entry.force ? 0 : undefined;
    const deletion = await deleteObject(cluster, list.resource, entry, {
      propagationPolicy,
      gracePeriodSeconds,
      signal,
      maySend: conflicts === 0 ? maySend : undefined,
    });
    if (deletion.result === "deleted") {
      const { finalizers } = deletion;
      if (finalizers.length === 0) return { ...entry, outcome: "deleted" };
      return { ...entry, outcome: "deleted", message: entry.message + waitsFor(finalizers), finalizers };
    }
    if (deletion.result === "gone") return { ...entry, outcome: "gone" };

    const object = await readAgain(context, list, entry);
    const current = await rejudge(context, entry, object);
    if (!object || current.outcome !== "planned") return current;
    if (current !== entry && isBackedUp(policy))
      await backUp(context, list.resource, [{ object, message: current.message }]);
    entry = current;
  }
  return withFate(entry, { outcome: "failed", reason: "conflict", message: "it changed again before each delete" });
}
