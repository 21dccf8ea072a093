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
      const key = keyOf(wanted.kind, wanted.name ?? `${wanted.generateName}/`);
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
    if (this.all.length === 0) return [];
    return (this.#byName.get(keyOf(live.kind, live.name)) ?? []).filter(
      ({ namespace }) => !namespace || !live.namespace || namespace === live.namespace,
    );
  }

  matching(live: GroupKind & ObjectName): Wanted[] {
    return this.namesakes(live).filter(({ group }) => group.toLowerCase() === live.group);
  }

  /** Whether the manifest has the server name such objects from this prefix. No real name holds a slash. */
  generates(live: GroupKind & ObjectName, prefix: string): boolean {
    return this.matching({ ...live, name: `${prefix}/` }).length > 0;
  }

  /** The entries that match none of these objects. */
  missingFrom(live: (GroupKind & ObjectName)[]): Wanted[] {
    const seen = new Set(live.flatMap((object) => this.matching(object)));
    return this.all.filter((wanted) => !seen.has(wanted));
  }
}

function keyOf(kind: string, name: string): string {
  return `${kind.toLowerCase()}/${name}`;
}
