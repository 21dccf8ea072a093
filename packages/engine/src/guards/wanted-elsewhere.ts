import type { Evidence, PlanGuard } from "../context.ts";
import { refText } from "../run/report.ts";
import { coversNamespace } from "../scope/namespaces.ts";

/** What the manifest most likely means, though it spells it otherwise. */
export const wantedElsewhere: PlanGuard = {
  reason: "wanted",
  keeps({ planned, wanted: live }, { wanted, policy }) {
    const kept = new Map<string, Evidence>();
    if (wanted.all.length === 0) return kept;
    const uids = new Set(live.map(({ uid }) => uid));
    const seen = new Set(live.map((object) => `${object.group}/${refText(object)}`));
    const searchesDefault = coversNamespace(policy, "default");
    for (const entry of planned) {
      // One object can be served under two groups, and old manifests name groups that are gone. So a namesake goes only
      // when the wanted one was seen alive with another UID.
      if (uids.has(entry.uid) || wanted.namesakes(entry).some(({ group }) => !seen.has(`${group}/${refText(entry)}`))) {
        kept.set(entry.uid, { message: "in the manifest under another API group" });
      } else if (!searchesDefault && wanted.matching({ ...entry, namespace: "default" }).length > 0) {
        kept.set(entry.uid, {
          message: "in the manifest under the namespace default, as `helm template` without -n puts it",
        });
      }
    }
    return kept;
  },
};
