import type { Entry } from "@kubesweep/plan";
import type { RunStore } from "../model/store.ts";

/** One object's line in a run that restores. */
export interface RestoreEntry extends Entry {
  /** The address of the chunk that holds it. */
  chunk: string;
  wave: number;
  /** The run is known to have deleted it with another object, which Kubernetes may not have finished. */
  wasCascaded?: boolean;
  /** Something that it can't be created without is restored before it. */
  followsOthers?: boolean;
  /** Of a claim: its volume went with it, or is restored before it. */
  volume?: "gone" | "restored";
  /** The UIDs of its owners that are in the backup. Whatever has the name of one now stands for it. */
  savedOwners?: string[];
  /** An owner comes back after it. Once it is `restored`, it is still to be linked to that. */
  awaitsOwners?: boolean;
}

export async function restoreEntries(store: RunStore, runId: string, uids?: string[]): Promise<RestoreEntry[]> {
  return (await store.entries(runId, uids)) as RestoreEntry[];
}

export function isUnlinked({ outcome, awaitsOwners }: RestoreEntry): boolean {
  return outcome === "restored" && awaitsOwners === true;
}
