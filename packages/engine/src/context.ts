import type { Expression } from "@kubesweep/cel";
import { type Cluster, type GroupKind, groupOf, type KubeObject, type Resource } from "@kubesweep/kube";
import type { Liftable, Policy } from "@kubesweep/policy";
import type { Gap, ObjectRef } from "./run/report.ts";
import type { Entry, RunRequest } from "./run/run.ts";
import type { WantedSet } from "./scope/wanted.ts";

/** What is known of a run before discovery. */
export interface Inquiry {
  request: RunRequest;
  policy: Policy;
  rule: Rule;
  /** As the identity that the run reads and deletes with. */
  cluster: Cluster;
  wanted: WantedSet;
  where?: Expression;
  /** Where kubesweep itself is installed. */
  ownNamespace?: string;
  /** What the identity must be allowed to do to a kind, beside listing it. */
  verb: "delete" | "watch";
  /** The API server's clock. */
  now(): number;
  signal?: AbortSignal;
}

/** One list to make: a kind, in one namespace or across them. */
export interface Target {
  resource: Resource;
  namespace?: string;
  selector?: string;
  fieldSelector?: string;
  /** Where RBAC allows only some names: those that may be both listed and deleted. */
  names?: string[];
  /** Each of `names` must be listed on its own. */
  listByName?: boolean;
  canGet: boolean;
}

/** A policy's scope, resolved against a cluster. Plain JSON. */
export interface Scope {
  targets: Target[];
  /** Qualified kinds that the policy names with a literal. */
  named: string[];
  owner?: ObjectRef;
  /** When the run was asked for, on the API server's clock. */
  askedAt: number;
  gaps: Gap[];
  notes: string[];
}

/** What rules and guards see. */
export interface RunContext extends Inquiry {
  scope: Scope;
}

export interface Garbage {
  is: "garbage";
  reason: string;
  message: string;
  /** Not before this time. */
  dueAt?: number;
  /** What `olderThan` counts from, if not from creation. */
  since?: number;
  force?: boolean;
}

export interface Kept extends Evidence {
  is: "kept";
  reason: string;
}

/** Undefined: not garbage, and not worth a line in the report. */
export type Verdict = Garbage | Kept | { is: "wanted" } | undefined;

export interface Rule {
  judge(object: KubeObject, context: RunContext, target: Target): Verdict | Promise<Verdict>;
  /** The only kinds that it searches. */
  kinds?: GroupKind[];
  /** The only namespace that it searches. */
  namespace?: string;
  /** It reads more than metadata. */
  readsBody?: boolean;
  /** Splits a kind into lists that together cover it, so that the server sends bodies only where they are read. */
  lists?: { fieldSelector: string; readsBody: boolean }[];
  /** The reasons of the guards that it lifts. */
  lifts?: string[];
  /** The default of `olderThan`. */
  olderThan?: string;
  /** What it deletes is of no use to anyone again. */
  skipsBackup?: boolean;
}

/** Why a guard keeps an object. */
export interface Evidence {
  message: string;
  /** The flag that would lift the guard for this object. */
  liftedBy?: string;
  /** The guard's usual `include` does not lift it here. */
  isFinal?: boolean;
  /** When the guard lets go. */
  until?: number;
  /** It could not decide. */
  gap?: Gap;
}

interface Named {
  reason: string;
  /** The value of `include` that lifts it. */
  include?: Liftable;
}

/** Keeps an object that a rule called garbage. It throws a GapError when it can't decide. */
export interface Guard extends Named {
  keeps(
    object: KubeObject,
    context: RunContext,
    garbage: Garbage,
  ): Evidence | undefined | Promise<Evidence | undefined>;
}

export interface LiveWanted extends ObjectRef {
  owners?: string[];
  managers?: string[];
}

export interface Plan {
  /** What is still to be deleted. */
  planned: Entry[];
  /** Every line of the run, `planned` included, followed by the new lines of what earlier guards kept. */
  entries: Entry[];
  /** The wanted objects that were found in scope. */
  wanted: LiveWanted[];
}

/** A guard that needs the whole picture. It returns what it keeps of `plan.planned`, by UID. */
export interface PlanGuard extends Named {
  keeps(plan: Plan, context: RunContext): Map<string, Evidence> | Promise<Map<string, Evidence>>;
}

export function targetOf({ scope }: RunContext, index: number): Target {
  return scope.targets[index] as Target;
}

export function refOf({ apiVersion, kind, metadata: { namespace, name, uid } }: KubeObject): ObjectRef {
  return { group: groupOf(apiVersion), kind, namespace, name, uid };
}

export function ownersOf(object: KubeObject): string[] | undefined {
  return object.metadata.ownerReferences?.map((owner) => owner.uid);
}
