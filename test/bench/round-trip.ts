import type { Bench, Route } from "./bench.ts";
import { openInterface } from "./interfaces.ts";
import { seedRestorable } from "./seed.ts";

/** Deletes fresh ConfigMaps through an interface and restores them through it. Only the restore is measured. */
export async function timeRestore(bench: Bench, route: Route, name: string, count: number) {
  const { namespace, selector, checkCollected, checkRestored } = await seedRestorable(bench.cluster, count);
  const way = await openInterface(bench, route, name);
  const { report } = await way.run({ rule: "select", namespaces: [namespace.name], selector, action: "delete" });
  await checkCollected();
  const { seconds, peakMb } = await way.restore(report.id);
  await way.close();
  await checkRestored();
  // The service's peak may be the delete's.
  return { seconds, peakMb: name === "queue" ? undefined : peakMb };
}
