import { type KubeObject, postEvent } from "@kubesweep/kube";
import { parseDuration } from "@kubesweep/policy";
import type { Inquiry, Target } from "../context.ts";
import type { StageContext } from "../host.ts";
import { judgeAt } from "../judge.ts";

/** When to warn of an object that is due: `dueAt` itself if the policy gives no warning. */
export function warningTime({ policy }: Inquiry, dueAt: number): number {
  return dueAt - parseDuration(policy.warnBefore ?? "0");
}

/** Posts one Event on an object that this policy will really take. */
export async function warn(context: StageContext, target: Target, object: KubeObject, dueAt: number): Promise<void> {
  const { host, policy, ownCluster } = context;
  const deletes = policy.action !== "report" && !host.reportOnly;
  if (!deletes || policy.warnBefore === undefined) return;
  if ((await judgeAt(dueAt, context, target, object))?.is !== "garbage") return;
  // Events expire within an hour, so the cluster can't tell us whether we have warned.
  if (!(await host.store.firstTime(`warned/${object.metadata.uid}/${dueAt}`, dueAt - context.now() + 60_000))) return;
  const message = `Expires at ${new Date(dueAt).toISOString()}, when the kubesweep policy ${policy.name} takes it.`;
  await postEvent(ownCluster, object, { type: "Warning", reason: "ExpiringSoon", message, key: String(dueAt) });
}
