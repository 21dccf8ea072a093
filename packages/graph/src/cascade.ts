import type { Dependency, Graph } from "./graph.ts";
import type { Node, Owner } from "./node.ts";

/** What Kubernetes' controllers delete once some objects, the roots, have been deleted. */
export class Cascade {
  readonly roots: ReadonlySet<Node>;
  /** Each object that is no root and goes all the same, with the roots that must all go for that. */
  readonly dependents = new Map<Node, Node[]>();
  readonly #graph: Graph;
  readonly #orphans: boolean;

  /** With `orphans`, the roots are deleted so that their references are removed. `earlier` already went with a root. */
  constructor(
    graph: Graph,
    roots: ReadonlySet<Node>,
    { orphans = false, earlier = [] }: { orphans?: boolean; earlier?: [Node, Node[]][] } = {},
  ) {
    this.roots = roots;
    this.#graph = graph;
    this.#orphans = orphans;
    for (const [node, itsRoots] of earlier) this.dependents.set(node, itsRoots);
    const owners = [...roots, ...this.dependents.keys()].filter((node) => graph.dependentsOf(node).length > 0);
    // Owners are swept before containers, so an object that goes both ways goes with its owner.
    this.#spread(owners, false);
    this.#spread(owners, true);
  }

  has(node: Node): boolean {
    return this.roots.has(node) || this.dependents.has(node);
  }

  /** Whether the dependent goes because of this owner, be it a root itself or not. */
  follows({ owner, dependent, by }: Dependency): boolean {
    if (!this.has(owner)) return false;
    if (by !== "reference") return true;
    if (this.#orphans && this.roots.has(owner)) return false;
    return !dependent.owners?.some((reference) => this.#holdsOn(dependent, reference));
  }

  rootsOf(node: Node): Node[] {
    return this.dependents.get(node) ?? [node];
  }

  /** Grows `owners` by what it finds. */
  #spread(owners: Node[], entersContainers: boolean): void {
    for (const owner of owners) {
      for (const dependency of this.#graph.dependentsOf(owner)) {
        const { dependent, by } = dependency;
        if (this.has(dependent) || (by === "contains" && !entersContainers) || !this.follows(dependency)) continue;
        const others = by === "reference" && dependent.owners?.[1] ? this.#goingOwnersOf(dependent) : [];
        const roots = this.rootsOf(owner);
        this.dependents.set(
          dependent,
          others.length > 1 ? [...new Set([...roots, ...others.flatMap((other) => this.rootsOf(other))])] : roots,
        );
        owners.push(dependent);
      }
    }
  }

  #goingOwnersOf(dependent: Node): Node[] {
    return this.#graph
      .ownersOf(dependent)
      .flatMap(({ owner, by }) => (by === "reference" && this.has(owner) ? owner : []));
  }

  /** Whether this reference stops the collector. An owner that can't be read is taken to be absent. */
  #holdsOn(dependent: Node, reference: Owner): boolean {
    const known = this.#graph.referent(dependent, reference);
    if (known) return !this.has(known) && !known.terminating;
    const resource = this.#graph.resourceOf(reference);
    // The collector gives up on an object that has a reference which it can't follow.
    if (!resource || (resource.namespaced && !dependent.namespace)) return true;
    const namespace = resource.namespaced ? dependent.namespace : undefined;
    const { node } = this.#graph.lookUps.ask({
      group: reference.group,
      kind: reference.kind,
      namespace,
      name: reference.name,
    });
    return node?.uid === reference.uid && !node.terminating;
  }
}
