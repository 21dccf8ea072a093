import type { Gap, Node } from "@kubesweep/graph";
import type { Resource } from "@kubesweep/kube";
import type { Entry, Resolved, Selection } from "@kubesweep/plan";

/** One list of candidates: a kind, in one namespace or across them. */
export interface CandidateList extends Selection {
  resource: Resource;
  fieldSelector?: string;
  /** Each of `names` must be listed on its own. */
  listByName?: boolean;
  canGet: boolean;
}

/** A policy's scope, resolved against a cluster. Plain JSON. */
export interface Scope extends Resolved {
  lists: CandidateList[];
  gaps: Gap[];
  notes: string[];
}

/** What mark learned of one list, beside its entries. */
export interface Marked {
  /** How many objects it holds. */
  listed: number;
  wanted: Node[];
  /** The list's resourceVersion, if each of its objects is an entry or is wanted: the evidence need not list those again. */
  knownAt?: string;
  /** What is to be warned of: each as it will be planned at its `dueAt`. */
  expiring: Entry[];
  gaps: Gap[];
  nextDue?: number;
}
