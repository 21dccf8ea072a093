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
  readonly #byLabel = new Map<object, Map<string, Map<string | undefined, Node[]>>>();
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
      const byName = namespace === undefined ? undefined : (byNamespace.get(namespace) ?? byNamespace.get(undefined));
      const places = namespace === undefined ? byNamespace : new Map(byName && [[namespace, byName]]);
      const term = selector?.find((each) => each.test === "in");
      let nodes: (Node | undefined)[];
      if (typeof name === "string") nodes = [...places.values()].map((place) => place.get(name));
      else if (term && "values" in term) nodes = this.#labelled(byName ?? byNamespace, places, term.key, term.values);
      else nodes = [...places.values()].flatMap((place) => [...place.values()]);
      for (const node of nodes) {
        const isNamed = node && (!(name instanceof RegExp) || name.test(node.name));
        if (isNamed && (!selector || matchesSelector(selector, node.labels))) found.push(node);
      }
    }
    return found;
  }

  inNamespace(namespace: string): Node[] {
    return this.#kinds.flatMap(({ byNamespace }) => [...(byNamespace.get(namespace)?.values() ?? [])]);
  }

  /** Many selectors ask for values of the same few labels, so each label is indexed when it is first asked for. */
  #labelled(area: object, places: OfKind["byNamespace"], key: string, values: readonly string[]): Node[] {
    if (places.size === 0) return [];
    const byKey = this.#byLabel.get(area) ?? new Map<string, Map<string | undefined, Node[]>>();
    this.#byLabel.set(area, byKey);
    if (!byKey.has(key)) {
      const byValue = new Map<string | undefined, Node[]>();
      for (const place of places.values()) {
        for (const node of place.values())
          if (!byValue.get(node.labels?.[key])?.push(node)) byValue.set(node.labels?.[key], [node]);
      }
      byKey.set(key, byValue);
    }
    return values.flatMap((value) => byKey.get(key)?.get(value) ?? []);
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
