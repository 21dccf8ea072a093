import type { Restoration, RestoredObject } from "./answers.ts";
import type { Report } from "./report.ts";

/** The whole report of a run that restores, as `restore` answers. */
export function restorationOf({ id, restores, cluster, server = "", objects, notes }: Report): Restoration {
  const counts = { planned: 0, restored: 0, exists: 0, skipped: 0, failed: 0 };
  const restored = objects.map(({ group, kind, namespace, name, uid, outcome, message }) => {
    const object = { group, kind, namespace, name, uid, outcome, message } as RestoredObject;
    counts[object.outcome]++;
    return object;
  });
  const { damaged = 0, endIsLost = false } = restores ?? {};
  return { id: restores?.id ?? "", runId: id, cluster, server, counts, objects: restored, damaged, endIsLost, notes };
}

/** The restore failed before it had a plan, so it is an error and not a report. */
export function wasRefused({ state, total }: Report): boolean {
  return state === "failed" && total === 0;
}
