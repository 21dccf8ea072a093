import type { GroupKind } from "@kubesweep/kube";
import type { Entry, Lift } from "@kubesweep/plan";
import { StopError } from "./errors.ts";
import { hasEnded } from "./report.ts";
import { RUN_FORMAT, type Run } from "./run.ts";

// Stores read every record through this file, so the rest of the code knows only the present format.

interface RunOfFormat1 extends Omit<Run, "format" | "narrow"> {
  format: 1;
  narrow?: GroupKind & { namespace?: string };
}

interface EntryOfFormat1 extends Omit<Entry, "owners"> {
  target: number;
  liftedBy?: string;
  owners?: string[];
  managers?: string[];
}

export type StoredRun = Run | RunOfFormat1;
export type StoredEntry = Entry | EntryOfFormat1;

export function isReadable({ format }: { format: number }): boolean {
  return format >= 1 && format <= RUN_FORMAT;
}

export function upgradeRun(stored: StoredRun): Run {
  if (!isReadable(stored))
    throw new StopError("error", `Run ${stored.id} has format ${stored.format}, which needs a newer kubesweep.`);
  if (stored.format === RUN_FORMAT) return stored;
  const { narrow, state, round, stop } = stored;
  return {
    ...stored,
    format: RUN_FORMAT,
    narrow: narrow && { kinds: [{ group: narrow.group, kind: narrow.kind }], namespace: narrow.namespace },
    hasConsent: state === "sweeping" || round > 0 || stop?.reason === "paused",
    hasBackup: stored.saved || stored.stage === "save" || (round > 0 && !hasEnded(state)),
    isOutdated: !hasEnded(state),
  };
}

/** A run that was under way during an upgrade holds entries of both formats. */
export function upgradeEntry(stored: StoredEntry): Entry {
  if (!("target" in stored)) return stored;
  const { target: _target, owners: _owners, managers: _managers, liftedBy, ...entry } = stored;
  return { ...entry, lift: liftIn(liftedBy) };
}

function liftIn(flag = ""): Lift | undefined {
  const [, field = "namespaces", values] = /^(?:--(include|kinds)|-n) '?([^']+)/.exec(flag) ?? [];
  return values ? { field: field as Lift["field"], values: values.split(",") } : undefined;
}
