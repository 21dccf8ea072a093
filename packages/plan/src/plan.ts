import { Cascade, type Graph, type Link, type Node } from "@kubesweep/graph";
import { type Entry, type Fate, hasGone, type Reason, rootsOf } from "./entry.ts";

/** Kubernetes removes these by itself within moments. */
const PASSING_FINALIZER = /^(foregroundDeletion|orphan|(\w+\.)?kubernetes\.io\/.*)$/;

/** A decision in the making: which candidates are still to be deleted, and what would go with them. */
export class Plan {
  readonly graph: Graph;
  readonly planned = new Set<Node>();
  /** What this decision has taken out of the plan. */
  readonly kept = new Map<Node, Fate>();
  readonly #entries = new Map<Node, Entry>();
  readonly #gone = new Set<Node>();
  readonly #wentEarlier: [Node, Node[]][] = [];
  readonly #orphans: boolean;
  #cascade: Cascade | undefined;

  constructor(graph: Graph, entries: Entry[], orphans: boolean) {
    this.graph = graph;
    this.#orphans = orphans;
    for (const entry of entries) {
      const node = graph.get(entry.uid);
      if (!node) continue;
      this.#entries.set(node, entry);
      if (entry.outcome === "planned") this.planned.add(node);
      else if (hasGone(entry)) this.#gone.add(node);
    }
    for (const [node, entry] of this.#gone.size > 0 ? this.#entries : []) {
      if (!entry.with) continue;
      const roots = rootsOf(entry).map((uid) => graph.get(uid) as Node);
      // One that the evidence lacks may have gone already, with a planned object that went with its own owner.
      const isOnlyInTheRun = node === entry;
      if (isOnlyInTheRun || roots.every((root) => this.#gone.has(root))) this.#wentEarlier.push([node, roots]);
    }
  }

  get cascade(): Cascade {
    if (this.#cascade) return this.#cascade;
    const roots = this.#gone.size > 0 ? new Set([...this.#gone, ...this.planned]) : this.planned;
    const earlier = this.#wentEarlier.filter(([, itsRoots]) => itsRoots.every((root) => roots.has(root)));
    this.#cascade = new Cascade(this.graph, roots, { orphans: this.#orphans, earlier });
    return this.#cascade;
  }

  entryOf(node: Node): Entry | undefined {
    return this.#entries.get(node);
  }

  /** Why its rule chose it, or why a guard has kept it. */
  reasonOf(node: Node): Reason | undefined {
    const entry = this.#entries.get(node);
    return (this.kept.get(node) ?? entry?.otherwise ?? entry)?.reason;
  }

  keep(node: Node, why: Fate): void {
    if (this.planned.delete(node)) this.kept.set(node, why);
    this.#cascade = undefined;
  }

  /** It is still there once the plan has been swept, if only because a finalizer holds it or its owner. */
  survives(node: Node): boolean {
    const { cascade, graph } = this;
    if (!cascade.has(node)) return !(node.boundTo && graph.find(node.boundTo).some((claim) => cascade.has(claim)));
    return [node, ...cascade.rootsOf(node)].some(({ terminating }) =>
      terminating?.some((name) => !PASSING_FINALIZER.test(name)),
    );
  }

  /** The survivors that need a node. `countsHistory` is for old revisions and finished runs. */
  usersOf(node: Node, countsHistory: boolean | undefined): Link[] {
    return this.graph
      .linksTo(node, "needs")
      .filter(({ from }) => (countsHistory || !isHistory(from)) && this.survives(from));
  }

  /** The live deployers that still declare a node. */
  declarersOf(node: Node): Node[] {
    return this.graph
      .linksTo(node, "declares")
      .flatMap(({ from }) => (this.cascade.has(from) || from.terminating ? [] : from));
  }
}

export function isHistory({ isFinished, isOldRevision }: Node): boolean {
  return Boolean(isFinished || isOldRevision);
}
