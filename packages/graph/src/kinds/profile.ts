import type { GroupKind, KubeObject } from "@kubesweep/kube";
import type { Facts } from "../node.ts";

// biome-ignore lint/suspicious/noExplicitAny: each profile knows the fields of its own kind
export type Body = KubeObject<any, any> & Record<string, any>;

/** A list of only some objects of a kind, which tells what the list of all their metadata can't. */
export interface Subset {
  name: string;
  labelSelector?: string;
  fieldSelector?: string;
  readsBody: boolean;
  facts(object: Body): Facts;
}

/** All that kubesweep knows of a kind. Other kinds are named here without their group. */
export interface Profile extends GroupKind {
  fromMetadata?(object: KubeObject): Facts | undefined;
  fromBody?(object: Body): Facts;

  /** The kinds that its body can need. `*` is any. */
  needs?: string[];
  /** Those of them that it can need in another namespace. A cluster-scoped kind need not repeat them. */
  needsElsewhere?: string[];
  /** Its body tells what goes with an object of one of these kinds. */
  readWhenDeleting?: string[];
  /** The kinds that Kubernetes deletes along with one. */
  takes?: string[];
  /** Read when an object of that kind is to go, or one of its own kind that is read by name. */
  subsetsWhenDeleting?: Record<string, Subset>;
  /** Its body says what it has deployed, in any namespace. */
  isDeployer?: boolean;
  /** The records that a deployer keeps in objects of this kind. */
  records?: Subset;
  /** A pod, or what makes pods. These come to need things at any moment, so they are read again soonest. */
  isWorkload?: boolean;
  /** Nothing goes while its list fails. */
  isVital?: boolean;
  /** The kinds of config that it so commonly needs that none of them is inferred to be garbage while it is unread. */
  usualUserOf?: string[];
  /** The built-in roles can't list it, and few clusters have any, so being forbidden to read it stops nothing. */
  isOftenForbidden?: boolean;
  /** It goes only where its dependents of this kind can be read. */
  ownsVital?: string;
  /** Part of its owner: when it cascades, it takes nothing with it from elsewhere, and nothing else needs it. */
  isPartOfOwner?: boolean;

  /** Deleting one deletes the objects in it, or of the kind that it defines. */
  contains?: "namespace" | "kind";
  /** What goes with one. Only a policy that names the kind may delete it. */
  destroys?: string;
  /** What of that no restore brings back. */
  loses?: string;
  /** Never a deploy's leftovers, so it is searched only when named. */
  isSearchedOnlyByName?: boolean;
  /** Left out of the graph, and so of every cascade. */
  isNoise?: boolean;
  /** The same objects as this other kind, under which alone they are collected. */
  aliasOf?: string;
  /** When it is deleted, among the others of a plan. `first` by default. */
  sweepOrder?: (typeof SWEEP_ORDER)[number];
  /** What a terminating one waits for, beside its finalizers. */
  blockers?(object: Body): string[];

  /** When it is created again, among the others of a backup. `rest` by default. */
  restoreOrder?: (typeof RESTORE_ORDER)[number];
  /** Removes what the server once filled in, and refuses or trips over when it is sent back. */
  repair?(draft: Body): void;
  /** It is as Kubernetes makes it by itself. Such a one needs no backup, and a restore may write over it. */
  isAutomatic?(object: KubeObject): boolean;
  /** A status can't be created, so one that had finished starts over. */
  runsAgain?: boolean;
}

/** What other objects rely on goes after them, and last what may take this identity's own rights with it. */
export const SWEEP_ORDER = ["first", "config", "containers", "rights"] as const;

/** What others need in order to be created, or to start, comes first. Webhooks and quotas come last: they refuse everything until their servers or counts are up. */
export const RESTORE_ORDER = ["containers", "identities", "bindings", "data", "rest", "admission"] as const;

export function drop(fields: object | undefined, pattern: RegExp): void {
  for (const key of Object.keys(fields ?? {})) if (pattern.test(key)) Reflect.deleteProperty(fields as object, key);
}
