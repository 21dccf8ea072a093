import { type GroupKind, qualifiedKind, type Resource } from "@kubesweep/kube";
import { withFacts } from "./describe.ts";
import { profileOf } from "./kinds/index.ts";
import { LookUps } from "./look-ups.ts";
import { type Deployer, deployerText, type Edge, type Node, type Owner, type Pointer } from "./node.ts";
import { NodeIndex } from "./node-index.ts";
import type { Address, Gap } from "./ref.ts";

/** An edge with both of its ends found. */
export interface Link {
  from: Node;
  to: Node;
  edge: Edge;
}

/**
 * Deleting `owner` takes `dependent`: by an owner `reference` only once its other owners are gone too, and otherwise
 * whatever else owns it.
 */
export interface Dependency {
  owner: Node;
  dependent: Node;
  by: "reference" | "owns" | "contains";
}

/** A list that the graph lacks. */
export interface Unread {
  gap: Gap;
  /** Omitted: all of them. */
  namespace?: string;
  /** It was read in the candidates' own namespaces, but in no other. */
  isOnlyElsewhere?: boolean;
  /** It would have said what deployers declare. */
  holdsRecords?: boolean;
  /** It would have said what a Namespace or a CRD holds. */
  isContents?: boolean;
}

export interface GraphOptions {
  /** What the cluster serves. */
  resources?: Resource[];
  unread?: Unread[];
  lookUps?: LookUps;
}

const NONE: never[] = [];

/** The objects of a cluster that bear on a plan, and the edges between them. */
export class Graph {
  readonly unread: Unread[];
  readonly lookUps: LookUps;
  readonly #nodes = new Map<string, Node>();
  readonly #resources: Resource[];
  readonly #byKind: Map<string, Resource>;
  readonly #dependents = new Map<Node, Dependency[]>();
  readonly #owners = new Map<Node, Dependency[]>();
  readonly #outgoing = new Map<Node, Link[]>();
  readonly #incoming = new Map<Node, Link[]>();
  readonly #records = new Map<string, Node>();
  /** These keep nothing alive, so they are followed only once someone asks. */
  readonly #serving: [Node, Edge][] = [];
  #index: NodeIndex | undefined;

  /** An object may be given more than once, the oldest reading first. */
  constructor(nodes: Iterable<Node>, { resources = [], unread = [], lookUps = new LookUps() }: GraphOptions = {}) {
    this.unread = unread;
    this.lookUps = lookUps;
    this.#resources = resources;
    this.#byKind = new Map(resources.map((resource) => [qualifiedKind(resource), resource]));
    for (const node of nodes) {
      const earlier = this.#nodes.get(node.uid);
      this.#nodes.set(node.uid, earlier ? withFacts(earlier, node) : node);
    }
    for (const node of this.#nodes.values()) this.#connect(node);
  }

  nodes(): Iterable<Node> {
    return this.#nodes.values();
  }

  get(uid: string): Node | undefined {
    return this.#nodes.get(uid);
  }

  find(pointer: Pointer): Node[] {
    const index = this.#indexed();
    if (!pointer.kindFrom) return index.find(pointer);
    const kind = index.find(pointer.kindFrom)[0]?.paramKind;
    return kind ? index.find({ ...pointer, ...kind }) : NONE;
  }

  resourceOf(kind: GroupKind): Resource | undefined {
    return this.#byKind.get(qualifiedKind(kind));
  }

  /** The kind that a CRD defines, if a version of it is served. */
  definedBy(crd: Address): Resource | undefined {
    return this.#resources.find(({ plural, group }) => `${plural}.${group}` === crd.name);
  }

  /** The object in which a deployer says what it declares. */
  recordOf(deployer: Deployer): Node | undefined {
    return this.#records.get(deployerText(deployer));
  }

  dependentsOf(node: Node): Dependency[] {
    return this.#dependents.get(node) ?? NONE;
  }

  ownersOf(node: Node): Dependency[] {
    return this.#owners.get(node) ?? NONE;
  }

  linksFrom(node: Node, type: Edge["type"]): Link[] {
    return this.#links(this.#outgoing, node, type);
  }

  linksTo(node: Node, type: Edge["type"]): Link[] {
    return this.#links(this.#incoming, node, type);
  }

  /** The owner that a reference means, if it is here. Kubernetes treats one in another namespace as absent. */
  referent(dependent: Node, { uid }: Owner): Node | undefined {
    const owner = this.#nodes.get(uid);
    return owner && (owner.namespace ?? dependent.namespace) === dependent.namespace ? owner : undefined;
  }

  #links(byNode: Map<Node, Link[]>, node: Node, type: Edge["type"]): Link[] {
    for (const [from, edge] of type === "serves" ? this.#serving.splice(0) : NONE) {
      for (const to of this.find(edge.to)) this.#link(from, to, edge);
    }
    return byNode.get(node)?.filter(({ edge }) => edge.type === type) ?? NONE;
  }

  #indexed(): NodeIndex {
    this.#index ??= new NodeIndex(this.#nodes.values(), this.#resources);
    return this.#index;
  }

  #connect(node: Node): void {
    if (node.recordOf) this.#records.set(deployerText(node.recordOf), node);
    for (const reference of node.owners ?? NONE) {
      const owner = this.referent(node, reference);
      if (owner) this.#depend(owner, node, "reference");
    }
    for (const edge of node.edges ?? NONE) {
      if (edge.type === "serves") this.#serving.push([node, edge]);
      else for (const other of this.find(edge.to)) this.#link(node, other, edge);
    }
    for (const content of this.#contentsOf(node)) this.#depend(node, content, "contains");
  }

  #contentsOf(node: Node): Node[] {
    const { contains } = profileOf(node);
    if (!contains) return NONE;
    if (contains === "namespace") return this.#indexed().inNamespace(node.name);
    const defined = this.definedBy(node);
    return defined ? this.find({ group: defined.group, kind: defined.kind }) : NONE;
  }

  #link(from: Node, to: Node, edge: Edge): void {
    if (edge.type === "ownedBy") this.#depend(to, from, "owns");
    else if (edge.type === "containedIn") this.#depend(to, from, "contains");
    else if (edge.type === "owns") {
      if (!(edge.honours && to.markers?.some(edge.honours))) this.#depend(from, to, "owns");
    } else if (from !== to) {
      const link = { from, to, edge };
      append(this.#outgoing, from, link);
      append(this.#incoming, to, link);
    }
  }

  #depend(owner: Node, dependent: Node, by: Dependency["by"]): void {
    if (owner === dependent) return;
    const dependency = { owner, dependent, by };
    append(this.#dependents, owner, dependency);
    append(this.#owners, dependent, dependency);
  }
}

function append<T>(lists: Map<Node, T[]>, node: Node, item: T): void {
  const list = lists.get(node);
  if (list) list.push(item);
  else lists.set(node, [item]);
}
