import type { GroupKind, ObjectName } from "@kubesweep/kube";
import type { Wanted } from "@kubesweep/policy";

/** A manifest's objects, for look-up. Version never counts, nor the letter case of a kind. */
export class WantedSet {
  readonly all: Wanted[];
  readonly namespaces: Set<string | undefined>;
  readonly #byName = new Map<string, Wanted[]>();

  constructor(all: Wanted[] = []) {
    this.all = all;
    this.namespaces = new Set(all.map((wanted) => wanted.namespace));
    for (const wanted of all) {
      const key = keyOf(wanted);
      const same = this.#byName.get(key);
      if (same) same.push(wanted);
      else this.#byName.set(key, [wanted]);
    }
  }

  /**
   * The entries for a live object's kind, namespace and name, under any group. An entry with no namespace is for every
   * namespace, and a namespace on the entry for a cluster-scoped object is ignored.
   */
  namesakes(live: { kind: string } & ObjectName): Wanted[] {
    return (this.#byName.get(keyOf(live)) ?? []).filter(
      ({ namespace }) => !namespace || !live.namespace || namespace === live.namespace,
    );
  }

  matching(live: GroupKind & ObjectName): Wanted[] {
    return this.namesakes(live).filter(({ group }) => group.toLowerCase() === live.group);
  }
}

function keyOf({ kind, name }: { kind: string; name: string }): string {
  return `${kind.toLowerCase()}/${name}`;
}
