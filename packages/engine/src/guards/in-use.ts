import type { GroupKind } from "@kubesweep/kube";
import type { Evidence, PlanGuard } from "../context.ts";
import { indexReferences } from "../references/index.ts";
import { refText } from "../run/report.ts";

export function isConfig({ group, kind }: GroupKind): boolean {
  return group === "" && (kind === "ConfigMap" || kind === "Secret");
}

/** A ConfigMap or Secret that something refers to, unless that something goes with this plan too. */
export const inUse: PlanGuard = {
  reason: "in-use",
  include: "in-use",
  async keeps({ planned, entries }, context) {
    const { rule, cascade } = context.policy;
    const kept = new Map<string, Evidence>();
    const configs = rule === "prune" || rule === "unused" ? planned.filter(isConfig) : [];
    if (configs.length === 0) return kept;

    const index = await indexReferences(context, configs);
    const gone = entries.filter(({ outcome }) => outcome === "deleted" || outcome === "gone");
    const fates = new Map([...planned, ...gone].map(({ uid }) => [uid, true]));
    const isDoomed = (uid: string): boolean => {
      if (!fates.has(uid)) {
        // Set first, so that a cycle of owners ends.
        fates.set(uid, false);
        const owners = index.owners.get(uid) ?? [];
        fates.set(uid, cascade !== "orphan" && owners.length > 0 && owners.every(isDoomed));
      }
      return fates.get(uid) === true;
    };

    const isFinal = rule === "unused";
    for (const config of configs) {
      const [user] = index
        .referrersOf(config)
        .filter(({ uid }) => !isDoomed(uid))
        .map(refText)
        .sort();
      const gap = index.gapFor(config);
      if (user) kept.set(config.uid, { message: `used by ${user}`, isFinal });
      else if (gap) kept.set(config.uid, { message: `may be in use: ${gap.message}`, gap, isFinal });
    }
    return kept;
  },
};
