import { BackupError, type Chunk } from "@kubesweep/backup";
import { type Cluster, KubeconfigError, loadCatalog } from "@kubesweep/kube";
import type { Entry } from "@kubesweep/plan";
import { InputError, plural } from "@kubesweep/policy";
import type { Host } from "../host.ts";
import { RunStateError, UnknownRunError } from "../model/errors.ts";
import { hasEnded } from "../model/report.ts";
import type { Run, RunStatus, Task, Work } from "../model/run.ts";
import { headOf, wentIn } from "../record/went.ts";
import { chooseEntries } from "./choose.ts";
import { takeInventory } from "./inventory.ts";
import { nextBatches } from "./schedule.ts";

/** The first stage of a restore: reads the backup, and records what is to come back. It needs only the backup. */
export async function planRestore(
  host: Host,
  run: Run,
  task: Task,
): Promise<{ status: Partial<RunStatus>; work: Work[] }> {
  const { store, backups } = host;
  const { id, objects = [], dryRun = false } = run.restores as NonNullable<Run["restores"]>;
  const record = await store.get(id);
  if (record && !hasEnded(record.state))
    throw new RunStateError(`Run ${id} is ${record.state}. Cancel it first, or let it end.`);
  const inventory = await takeInventory(backups, id);
  if (!inventory) {
    const why = record
      ? "It deleted nothing, made none, or kept it in another --backup-dir or --backup-store"
      : "Check the id, and --backup-dir, --backup-store or --remote; backups last 7 days by default";
    throw new UnknownRunError(`There is no backup of run ${id}. ${why}.`);
  }
  const head = inventory.run ?? (record && headOf(record));
  if (!head)
    throw new BackupError(`No part of the backup of run ${id} can be read, and the end of the backup is lost with it.`);

  const own = await clusterFor(host, head, run.context);
  const recorded = record && (await store.entries(id));
  const went = record && recorded?.length ? wentIn(record, recorded) : inventory.went;
  const entries = chooseEntries(id, inventory, went, objects, await loadCatalog(own.as(head.as)));
  await store.putEntries(task, entries);

  const { damaged, isOfFormat1 } = inventory;
  // Nothing went before all was saved, so a run that never said what went can still show that its backup is short.
  const isUnsaved = ({ outcome, uid }: Entry): boolean => outcome === "planned" && !inventory.items.has(uid);
  const isCutShort =
    Boolean(record?.saved) && !inventory.went && record?.state !== "done" && recorded?.some(isUnsaved) === true;
  const endIsLost = isCutShort || (!went && (!isOfFormat1 || damaged > 0));
  const notes = [
    damaged > 0 && `The backup is damaged in ${plural(damaged, "part")}.`,
    endIsLost &&
      "No record says all that went, and the end of the backup is lost, so it may lack objects that the run deleted.",
    !went && "Nothing says what the run deleted, so all that it saved and is absent is offered.",
  ].filter((note) => note !== false);
  const planned = entries.filter(({ outcome }) => outcome === "planned").length;
  const status = {
    cluster: { name: own.name, server: own.server },
    source: { damaged, endIsLost, as: head.as },
    planned,
    notes,
  };
  return { status, work: nextBatches(entries, dryRun) };
}

/** The server that the run deleted from, under the context of that time or the current one, unless told otherwise. */
async function clusterFor({ clusters }: Host, run: Chunk["run"], context: string | undefined): Promise<Cluster> {
  if (context !== undefined) return clusters.get(context);
  const cluster = await clusters.get(run.cluster?.name).catch((error) => {
    if (!(error instanceof KubeconfigError)) throw error;
    return clusters.get();
  });
  if (cluster.server !== run.cluster?.server) {
    throw new InputError(
      `The run deleted from ${run.cluster?.server}, but the context ${cluster.name} is ${cluster.server}. Name the cluster to restore into with --context.`,
    );
  }
  return cluster;
}
