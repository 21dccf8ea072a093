import type { Backend } from "@kubesweep/queue";
import type { Host } from "@kubesweep/run";
import type { Runtime } from "@kubesweep/service";

/** Tells the log, the metrics and the dashboard's chart what became of each object. */
export function outcomeReporter({ log, metrics, warn }: Runtime, { activity }: Backend): Host["onOutcomes"] {
  return (run, entries, now) => {
    const ofRun = log.child({ run: run.id, policy: run.policy.name, cluster: run.cluster?.name });
    for (const entry of entries) {
      metrics.outcome(entry, now);
      const { group, kind, namespace, name, uid, outcome, reason, message } = entry;
      if (outcome !== "kept")
        ofRun[outcome === "failed" ? "warn" : "info"]({ group, kind, namespace, name, uid, reason, message }, outcome);
    }
    const deleted = entries.filter(({ outcome }) => outcome === "deleted").length;
    if (deleted > 0) activity.countDeletes(deleted).catch(warn("could not count deletes"));
  };
}
