import { createHash } from "node:crypto";
import { type Address, isNamespace, type ObjectRef } from "@kubesweep/graph";
import { distinctKinds } from "@kubesweep/kube";
import type { Entry, Recorded } from "@kubesweep/plan";
import { hasEnded, onBehalfOf, type Run, type RunRequest } from "@kubesweep/run";
import { type ReconcileHost, retryPeriod, stepBackoff } from "./host.ts";
import type { ConditionalTtl } from "./schema.ts";

export type Request = Omit<RunRequest, "id">;

/** A run wakes us when it ends. This is for when that is lost. */
export const POLL_MS = 5000;

/** An ordinary run over exactly these objects. Runs of another `part` have a history of their own. */
export function requestFor(
  cttl: ConditionalTtl,
  objects: ObjectRef[],
  { tenantAccount, part, ...recorded }: Omit<Recorded, "uids"> & { tenantAccount?: string; part?: string },
): Request {
  const common = onBehalfOf(cttl, tenantAccount);
  const placeOf = (object: Address): string | undefined => (isNamespace(object) ? object.name : object.namespace);
  const namespaces = [cttl.metadata.namespace, ...objects.map(placeOf)].filter((namespace) => namespace !== undefined);
  return {
    ...common,
    policy: {
      name: part ? `${common.requestedBy}/${part}` : common.requestedBy,
      rule: "select",
      action: "delete",
      kinds: distinctKinds(objects).map(({ group, kind }) => `${kind}.${group}`),
      namespaces: [...new Set(namespaces)],
    },
    recorded: { uids: objects.map(({ uid }) => uid), ...recorded },
  };
}

export async function lastRunOf({ store }: ReconcileHost, { policy, origin }: Request): Promise<Run | undefined> {
  return (await store.list({ policy: policy.name, limit: 1 })).find((run) => run.origin?.uid === origin?.uid);
}

/** Starts the run that follows `last`, unless it is too soon after one that failed. Returns when to look again. */
export async function runAgain(
  host: ReconcileHost,
  cttl: ConditionalTtl,
  request: Request,
  last: Run | undefined,
): Promise<number> {
  const pause = last?.state === "cancelled" ? retryPeriod(cttl) : stepBackoff(host, cttl);
  const wait = (last?.finishedAt ?? 0) + pause - Date.now();
  if (wait > 0) return wait;
  // From the run before it, so that doing this twice starts one run.
  const idAfter = (earlier?: string): string =>
    createHash("sha256").update(`${cttl.metadata.uid}/${request.policy.name}/${earlier}`).digest("hex").slice(0, 12);
  let id = idAfter(last?.id);
  // A backup that has outlived its record keeps its id.
  while (!(await host.store.get(id)) && (await host.backups.has(id))) id = idAfter(id);
  await host.startRun({ ...request, id });
  return POLL_MS;
}

/** The run that has saved a plan, or else how long to wait for one, and what went wrong with the last. */
export type Saving = { run: Run } | { wait: number; failure?: string };

/** For a plan that something else is to delete. A run saves it, unless the last one holds all of it. */
export async function saveFirst(
  host: ReconcileHost,
  cttl: ConditionalTtl,
  request: Request,
  plan: Entry[],
): Promise<Saving> {
  const last = await lastRunOf(host, request);
  if (last && !hasEnded(last.state)) return { wait: POLL_MS };
  const goes = ({ outcome }: Entry): boolean => outcome !== "kept" && outcome !== "failed";
  const saved = new Set((last?.saved ? await host.store.entries(last.id) : []).filter(goes).map(({ uid }) => uid));
  if (last?.saved && plan.every((entry) => !goes(entry) || entry.isDerived || saved.has(entry.uid)))
    return { run: last };
  const failure =
    last &&
    (last.stop?.message ?? (await host.store.entries(last.id)).find(({ outcome }) => outcome === "failed")?.message);
  return { wait: await runAgain(host, cttl, { ...request, onlySaves: true }, last), failure };
}
