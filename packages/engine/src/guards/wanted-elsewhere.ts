import type { Evidence, PlanGuard } from "../context.ts";
import { refText } from "../run/report.ts";

/**
 * One object can be served under two groups, and old manifests name groups that are gone. So a namesake of a wanted
 * object goes only when the wanted one was seen alive with another UID.
 */
export const wantedElsewhere: PlanGuard = {
  reason: "wanted",
  keeps({ planned, wanted: live }, { wanted }) {
    const uids = new Set(live.map(({ uid }) => uid));
    const seen = new Set(live.map((object) => `${object.group}/${refText(object)}`));
    const kept = new Map<string, Evidence>();
    for (const entry of planned) {
      const unseen = wanted.namesakes(entry).find(({ group }) => !seen.has(`${group}/${refText(entry)}`));
      if (unseen || uids.has(entry.uid)) kept.set(entry.uid, { message: "in the manifest under another API group" });
    }
    return kept;
  },
};
