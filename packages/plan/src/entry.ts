import type { Gap, Node, ObjectRef } from "@kubesweep/graph";
import type { Lift, Outcome } from "./outcome.ts";

export type GarbageReason = "selected" | "not-wanted" | "dead" | "stuck" | "orphaned" | "expired" | "unused" | "target";

export type GuardReason =
  | "keep-marker"
  | "terminating"
  | "system-namespace"
  | "protected-kind"
  | "controlled"
  | "stateful"
  | "wanted"
  | "foreign"
  | "declared"
  | "holds-kept"
  | "in-use";

export type KeptReason =
  GuardReason | "bad-ttl" | "where-error" | "undecided" | "later-deploy" | "changed" | "not-approved";

export type Reason = GarbageReason | KeptReason | "cascade" | "refused" | "conflict" | "unsaved" | "saved" | "error";

/** Why an object stays. */
export interface Objection {
  message: string;
  lift?: Lift;
  /** When it no longer holds. */
  until?: number;
  /** Set if the object stays because this could not be read. */
  gap?: Gap;
}

export interface Fate extends Objection {
  outcome: Outcome;
  reason: Reason;
}

/** One object's line in a run: a candidate of its rule, or what goes with one. It holds no body, labels or annotations. */
export interface Entry extends Node, Fate {
  /** Of a candidate: the index of the list that it was found in, and the round of marking that found it. */
  list?: number;
  round?: number;
  /** When its rule said that it would become garbage. */
  dueAt?: number;
  /** Delete with no grace period. */
  force?: boolean;
  /** Its author asked for its delete, so it goes even if it is in use. */
  isAuthorsWish?: boolean;
  /** How many planned objects of its own sweep order stand before it, each needing the next. */
  depth?: number;
  /** What its delete does to other objects, for people. */
  consequences?: string;
  /** What it still waited for when it had been deleted. */
  finalizers?: string[];

  /** It had gone by itself when it was to be saved. */
  wasAbsent?: boolean;
  /** A worker had it in hand and recorded nothing, so it may be gone though it is still planned. */
  wasTried?: boolean;

  /** Of one that is cascaded: the planned object that takes it, and the UIDs of others that must go too. */
  with?: ObjectRef;
  alsoWith?: string[];
  /** Of a candidate that is cascaded: what becomes of it if those stay. */
  otherwise?: Fate;
}

export function hasGone({ outcome }: Entry): boolean {
  return outcome === "deleted" || outcome === "gone";
}

/** The UIDs of the planned objects that must all go for a cascaded one to go. */
export function rootsOf(entry: Entry): string[] {
  return entry.with ? [entry.with.uid, ...(entry.alsoWith ?? [])] : [];
}

/** Nothing of its earlier fate is left. */
export function withFate(entry: Entry, { outcome, reason, message, lift, until, gap }: Fate): Entry {
  const cleared = { consequences: undefined, with: undefined, alsoWith: undefined, otherwise: undefined };
  return { ...entry, ...cleared, outcome, reason, message, lift, until, gap };
}

export function earliest(a: number | undefined, b: number | undefined): number | undefined {
  return a === undefined || b === undefined ? (a ?? b) : Math.min(a, b);
}
