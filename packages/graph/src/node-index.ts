import { type GroupKind, type Resource, sameKind } from "@kubesweep/kube";
import { matchesSelector } from "@kubesweep/policy";
import type { Node, Pointer } from "./node.ts";

interface OfKind extends GroupKind {
  /** Cluster-scoped objects are under the namespace undefined. */
  byNamespace: Map<string | undefined, Map<string, Node>>;
}

/** Finds nodes by kind, namespace and name. Of two with one name, the later is the one that lives. */
export class NodeIndex {
  readonly #kinds: OfKind[] = [];
  readonly #byKindName = new Map<string, OfKind[]>();
  readonly #resources: Resource[];

  constructor(nodes: Iterable<Node>, resources: Resource[]) {
    this.#resources = resources;
    for (const node of nodes) {
      const { byNamespace } = this.#ofKind(node);
      byNamespace.set(node.namespace, (byNamespace.get(node.namespace) ?? new Map()).set(node.name, node));
    }
  }

  find({ group, kind, plural, namespace, name, selector }: Pointer): Node[] {
    const found: Node[] = [];
    const served = plural === undefined ? undefined : this.#resources.filter((resource) => resource.plural === plural);
    for (const ofKind of kind === undefined ? this.#kinds : (this.#byKindName.get(kind) ?? [])) {
      if ((group ?? ofKind.group) !== ofKind.group || served?.some((resource) => sameKind(resource, ofKind)) === false)
        continue;
      const { byNamespace } = ofKind;
      for (const byName of namespace === undefined
        ? byNamespace.values()
        : [byNamespace.get(namespace) ?? byNamespace.get(undefined)]) {
        for (const node of typeof name === "string" ? [byName?.get(name)] : (byName?.values() ?? [])) {
          const isNamed = node && (!(name instanceof RegExp) || name.test(node.name));
          if (isNamed && (!selector || matchesSelector(selector, node.labels))) found.push(node);
        }
      }
    }
    return found;
  }

  inNamespace(namespace: string): Node[] {
    return this.#kinds.flatMap(({ byNamespace }) => [...(byNamespace.get(namespace)?.values() ?? [])]);
  }

  #ofKind({ group, kind }: GroupKind): OfKind {
    const namesakes = this.#byKindName.get(kind) ?? [];
    const known = namesakes.find((other) => other.group === group);
    if (known) return known;
    const added: OfKind = { group, kind, byNamespace: new Map() };
    this.#kinds.push(added);
    this.#byKindName.set(kind, [...namesakes, added]);
    return added;
  }
}
