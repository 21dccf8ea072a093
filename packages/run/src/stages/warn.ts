import { apiVersionOf, type KubeObject, postEvent } from "@kubesweep/kube";
import type { Entry } from "@kubesweep/plan";
import { readAndDecide } from "../planning/decision.ts";
import { judgeAll } from "../planning/mark-list.ts";
import { listAt, type StageContext } from "./stage.ts";

/** Events expire within an hour, so the cluster can't tell us whether we have warned. */
function warningKey(uid: string, dueAt: number | undefined): string {
  return `warned/${uid}/${dueAt}`;
}

/** The entry that an object will have at `dueAt`, if it will be planned then and has had no warning. */
export async function toWarnOf(
  context: StageContext,
  list: number,
  object: KubeObject,
  dueAt: number,
): Promise<Entry | undefined> {
  const { host, policy } = context;
  if (policy.action === "report" || host.reportOnly || policy.warnBefore === undefined) return undefined;
  const [judgement] = await judgeAll(context, listAt(context, list), [object], dueAt);
  if (judgement?.is !== "candidate" || judgement.entry.outcome !== "planned") return undefined;
  return (await host.store.hasHappened(warningKey(object.metadata.uid, dueAt)))
    ? undefined
    : { ...judgement.entry, list, dueAt };
}

/** Posts one Event on each of the expiring objects that the policy will really take. `entries` are today's candidates. */
export async function warn(
  context: StageContext,
  expiring: Entry[],
  entries: Entry[],
  notBefore: number,
): Promise<void> {
  const { host, policy, own } = context;
  if (expiring.length === 0) return;
  const at = expiring.reduce((latest, { dueAt = 0 }) => Math.max(latest, dueAt), 0);
  const decision = await readAndDecide(context, [...entries, ...expiring], { at, notBefore });
  const kept = new Set(decision.entries.filter(({ outcome }) => outcome === "kept").map(({ uid }) => uid));
  const post = async ({ kind, namespace, name, uid, list, dueAt = 0 }: Entry): Promise<void> => {
    if (kept.has(uid) || !(await host.store.firstTime(warningKey(uid, dueAt), dueAt - own.now() + 60_000))) return;
    const about = {
      apiVersion: apiVersionOf(listAt(context, list).resource),
      kind,
      metadata: { namespace, name, uid },
    };
    const message = `Expires at ${new Date(dueAt).toISOString()}, when the kubesweep policy ${policy.name} takes it.`;
    await postEvent(own, about, { type: "Warning", reason: "ExpiringSoon", message, key: String(dueAt) });
  };
  await Promise.all(expiring.map(post));
}
