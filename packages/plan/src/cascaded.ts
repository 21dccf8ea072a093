import { identityOf, type Node } from "@kubesweep/graph";
import { type Entry, hasGone, rootsOf, withFate } from "./entry.ts";

/** How a decision changes a run's entries. */
export interface Changes {
  changed: Entry[];
  /** The UIDs of objects that were listed only because they would have gone with another. */
  dropped: string[];
}

/** The entry of an object that goes with `roots`. `candidate` is its own entry, if its rule chose it too. */
export function cascadedEntry(node: Node, [root, ...others]: Node[], candidate: Entry | undefined): Entry {
  const { kind, name } = root as Node;
  const { resourceVersion, createdAt, owners, isDerived } = node;
  const { outcome, reason, message, lift, until, gap } = candidate ?? {};
  return {
    ...withFate(candidate ?? ({ ...identityOf(node), createdAt, owners } as Entry), {
      outcome: "cascaded",
      reason: "cascade",
      message: `goes with ${kind}/${name}`,
    }),
    resourceVersion,
    isDerived,
    with: identityOf(root as Node),
    alsoWith: others.length > 0 ? others.map(({ uid }) => uid) : undefined,
    otherwise: candidate && ({ outcome, reason, message, lift, until, gap } as Entry["otherwise"]),
  };
}

/** An entry as it would be if it went with nothing. Undefined if it would then have no line. */
export function uncascaded(entry: Entry): Entry | undefined {
  if (entry.outcome !== "cascaded") return entry;
  return entry.otherwise && withFate(entry, entry.otherwise);
}

/** For a run that ends short of its plan: takes back the cascades of the objects that did not go. */
export function retractCascades(entries: Entry[]): Changes {
  const gone = new Set(entries.filter(hasGone).map(({ uid }) => uid));
  const retracted = entries.filter((entry) => rootsOf(entry).some((uid) => !gone.has(uid)));
  return {
    changed: retracted.flatMap((entry) => uncascaded(entry) ?? []),
    dropped: retracted.flatMap(({ uid, otherwise }) => (otherwise ? [] : uid)),
  };
}
