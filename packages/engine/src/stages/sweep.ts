import { deleteObject } from "@kubesweep/kube";
import { targetOf } from "../context.ts";
import { waitsFor } from "../guards/terminating.ts";
import { record, type StageContext } from "../host.ts";
import { isBackedUp } from "../rules/index.ts";
import type { Entry } from "../run/run.ts";
import { readAgain } from "../scope/reads.ts";
import { plannedEntries, rejudge, settleEach } from "./batch.ts";

const PROPAGATION = { background: "Background", foreground: "Foreground", orphan: "Orphan" } as const;
const MOST_CONFLICTS = 10;

/** Deletes a batch. Whatever stops it, what went is recorded. */
export async function sweep(context: StageContext, uids: string[]): Promise<void> {
  const settled: Entry[] = [];
  try {
    const entries = await plannedEntries(context, uids);
    await settleEach(
      context,
      entries,
      (entry) => remove(context, entry),
      (result) => settled.push(result),
    );
  } finally {
    await record(context, settled);
  }
}

/** The only DELETE of garbage that kubesweep sends: one version, which was judged and saved. */
async function remove(context: StageContext, planned: Entry): Promise<Entry> {
  const { cluster, policy, host, run, signal } = context;
  const target = targetOf(context, planned.target);
  const propagationPolicy = PROPAGATION[policy.cascade ?? "background"];
  let entry = planned;
  for (let conflicts = 0; conflicts < MOST_CONFLICTS; conflicts++) {
    const gracePeriodSeconds = entry.force ? 0 : undefined;
    const deletion = await deleteObject(cluster, target.resource, entry, {
      propagationPolicy,
      gracePeriodSeconds,
      signal,
    });
    if (deletion.result === "deleted")
      return { ...entry, outcome: "deleted", message: entry.message + waitsFor(deletion) };
    if (deletion.result === "gone") return { ...entry, outcome: "gone" };

    const object = await readAgain(context, target, entry);
    const current = await rejudge(context, entry, object);
    if (!object || current.outcome !== "planned") return current;
    if (current !== entry && isBackedUp(run))
      await host.backups.save(run, target.resource, [{ object, message: current.message }]);
    entry = current;
  }
  return { ...entry, outcome: "failed", reason: "conflict", message: "it changed again before each delete" };
}
