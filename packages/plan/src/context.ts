import type { LookUps, Node, ObjectRef } from "@kubesweep/graph";
import type { GroupKind, KubeObject } from "@kubesweep/kube";
import type { Liftable, Policy, RuleDeclaration } from "@kubesweep/policy";
import type { Entry, GarbageReason, GuardReason, KeptReason, Objection } from "./entry.ts";
import type { Plan } from "./plan.ts";
import type { WantedSet } from "./wanted.ts";

/** A policy, made ready to decide by. */
export interface Criteria {
  policy: Policy;
  rule: Rule;
  wanted: WantedSet;
  /** The policy's condition, for each of some objects. */
  where?: { readsBody: boolean; test(objects: KubeObject[], now: number): (boolean | Error)[] };
  /** Where kubesweep itself is installed. */
  ownNamespace?: string;
  /** A tenant's namespace. The plan names nothing outside it. */
  visibleIn?: string;
  /** Deletes that already count against `maxDeletes`. */
  spent?: number;
}

/** What the policy's words mean on one cluster. Plain JSON. */
export interface Resolved {
  /** Qualified kinds that the policy names with a literal. */
  named: string[];
  owner?: ObjectRef;
  /** When the run was asked for, on the API server's clock. */
  askedAt: number;
}

/** What rules and guards see. */
export interface Context extends Criteria {
  scope: Resolved;
  /** On the API server's clock. */
  now: number;
  lookUps: LookUps;
  /** The wanted objects that were found in scope. */
  found?: Node[];
}

export interface Garbage extends Pick<Entry, "dueAt" | "force" | "isAuthorsWish"> {
  is: "garbage";
  reason: GarbageReason;
  message: string;
  /** What `olderThan` counts from, if not from creation. */
  since?: number;
}

/** What a rule says of an object. Undefined: not garbage, and not worth a line in the report. */
export type Verdict = Garbage | ({ is: "kept"; reason: KeptReason } & Objection) | { is: "wanted" } | undefined;

/** Why a plan may not be swept without a person's word. */
export interface Limit {
  reason: "max-deletes" | "max-share" | "nothing-live";
  message: string;
}

export interface Rule extends RuleDeclaration {
  /** `selector` is the one that the object was listed by. */
  judge(object: KubeObject, context: Context, selector: string | undefined): Verdict;
  /** It reads more than metadata. */
  readsBody?: boolean;
  /** Splits a kind into lists that together cover it, so that the server sends bodies only where they are read. */
  lists?: { fieldSelector: string; readsBody: boolean }[];
  /** The default of `olderThan`. */
  olderThan?: string;
  /** What it deletes is of no use to anyone again. */
  skipsBackup?: boolean;
  /** It takes an object for what it is, with no selector to choose it. */
  isSelfEvident?: boolean;

  /** The guards that don't apply to it. */
  lifts?: GuardReason[];
  /** Of what would go with a candidate, only a marked object keeps it. */
  heedsOnlyMarkers?: boolean;
  /** Guards of its own, which come before the common ones. */
  guards?: GraphGuard[];
  limit?(plan: Plan, context: Context): Limit | undefined;
  /** The only kinds that it reads as evidence. */
  evidence?: GroupKind[];
  /**
   * It infers that an object is garbage, where other rules are told so. Old revisions and finished pods count as users
   * then, and config stays unless all its usual users could be read.
   */
  infers?: boolean;
  /** The guard `in-use` is the rule itself, and can't be lifted. */
  isAboutUse?: boolean;
  /** It reads what deployers declare, and says what it leaves at cluster scope. */
  followsDeploy?: boolean;
}

interface Named {
  reason: GuardReason;
  /** The value of `include` that lifts it. */
  include?: Liftable;
}

/** Keeps a candidate for what the object itself says. */
export interface Guard extends Named {
  keeps(candidate: Entry, context: Context): Objection | undefined;
}

/** Keeps planned objects for how they stand to others. It is asked again whenever another guard has kept something. */
export interface GraphGuard extends Named {
  keeps(plan: Plan, context: Context): Iterable<[Node, Objection & { reason?: GuardReason }]>;
}

export function includes({ policy }: Pick<Criteria, "policy">, guard: Liftable): boolean {
  return policy.include?.includes(guard) === true;
}

export function applies({ reason, include }: Named, criteria: Criteria): boolean {
  return !criteria.rule.lifts?.includes(reason) && !(include && includes(criteria, include));
}

export function byIncluding(guard: Liftable): Objection["lift"] {
  return { field: "include", values: [guard] };
}

export function heedsDeployers(criteria: Criteria): boolean {
  return criteria.rule.followsDeploy === true && !includes(criteria, "declared");
}
