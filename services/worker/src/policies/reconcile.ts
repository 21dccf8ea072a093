import { type Host, hasEnded, type RunRequest, requestOf, stopRun } from "@kubesweep/engine";
import { getObject, type KubeObject, postEvent, type Resource, writeStatus } from "@kubesweep/kube";
import { contextsOf, InputError, POLICY_KINDS, type PolicyStatus, readyCondition } from "@kubesweep/policy";
import type { Agenda, Subject } from "@kubesweep/queue";
import { iso, type Lane, type LastRun, observeActiveRun } from "./active-run.ts";
import { firstRunTime } from "./cadence.ts";
import { type LaneStep, stepLane } from "./lane.ts";
import { eventFor, overLanes, type Readiness, readiness } from "./status.ts";

export interface PolicyHost extends Pick<Host, "store" | "clusters"> {
  agenda: Agenda;
  tenantAccount?: string;
  startRun(request: RunRequest): Promise<void>;
}

type StoredPolicy = KubeObject<unknown, PolicyStatus>;

/**
 * Takes a policy one step on, and returns the milliseconds until it needs another look. What it has done is in its
 * status, so a wiped Redis repeats nothing, and that is written before a run starts, so two workers start one.
 */
export async function reconcilePolicy(host: PolicyHost, subject: Subject): Promise<number | undefined> {
  const { store, agenda } = host;
  const cluster = await host.clusters.get();
  const resource = POLICY_KINDS.find(({ kind }) => kind === subject.kind) as Resource;
  const found = (await getObject(cluster, resource, subject)) as StoredPolicy | undefined;
  const object = found?.metadata.deletionTimestamp ? undefined : found;
  if (!object || object.status?.observedGeneration !== object.metadata.generation)
    await cancelOutdatedRuns(host, subject, object);
  if (!object) {
    await agenda.forgetParts(subject);
    return undefined;
  }

  const { uid, generation } = object.metadata;
  const { status = {} } = object;
  const now = cluster.now();
  const write = (ready: Readiness, lanes: Lane[]): Promise<StoredPolicy> => {
    const condition = readyCondition(status.conditions, { ...ready, observedGeneration: generation }, now);
    return writeStatus(cluster, resource, object, {
      observedGeneration: generation,
      conditions: [condition],
      ...overLanes(lanes),
    });
  };

  const request = await requestOf(object, host.tenantAccount).catch((error) => {
    if (error instanceof InputError) return error;
    throw error;
  });
  if (request instanceof InputError || request.policy.suspend) {
    const ready: Readiness =
      request instanceof InputError
        ? { status: "False", reason: "InvalidPolicy", message: request.message }
        : { status: "False", reason: "Suspended", message: "It starts no runs while suspend is set." };
    const observed = await Promise.all((status.clusters ?? []).map((lane) => observeActiveRun(store, uid, lane, now)));
    await write(
      ready,
      observed.map(({ lane }) => ({ ...lane, nextRunTime: undefined })),
    );
    if (status.observedGeneration !== generation)
      await postEvent(cluster, object, { ...ready, type: ready.reason === "Suspended" ? "Normal" : "Warning" });
    await agenda.forgetParts(subject);
    return undefined;
  }

  const { policy } = request;
  if (!policy.watch) await agenda.forgetParts(subject);
  const parts = await agenda.parts(subject);
  const names = contextsOf(policy).map((context) => context ?? "");
  await agenda.disarmParts(
    subject,
    parts.filter((part) => !names.includes(part.cluster)),
  );
  const steps = await Promise.all(
    names.map(async (name) => {
      const known = status.clusters?.find((lane) => lane.name === name);
      const current = known && status.observedGeneration === generation;
      const lane = current
        ? known
        : { ...known, name, lastRun: withoutTrouble(known), nextRunTime: iso(await firstRunTime(policy, now)) };
      // A context that has left the kubeconfig fails its next run, which says so.
      const until = async (time: number): Promise<number> =>
        time - (await host.clusters.get(name || undefined).catch(() => cluster)).now();
      return stepLane(lane, { store, uid, request, parts: parts.filter((part) => part.cluster === name), now, until });
    }),
  );
  // Before the status forgets the runs that they came from.
  await agenda.armParts(
    subject,
    steps.flatMap((step) => step.arm),
  );
  const lanes = steps.map((step) => step.lane);
  await write(readiness(policy, lanes), lanes);

  const act = async ({ news, start }: LaneStep): Promise<void> => {
    if (start) {
      await agenda.disarmParts(subject, start.disarm);
      await host.startRun(start.request);
    }
    if (!news) return;
    const event = eventFor(news);
    if (event) await postEvent(cluster, object, event);
    if (foundNothing(news)) await store.remove(news.id);
  };
  await Promise.all(steps.map(act));
  const delays = steps.flatMap((step) => step.lookAgain ?? []);
  return delays.length > 0 ? Math.min(...delays) : undefined;
}

/** Editing, suspending or deleting a policy cancels its runs. */
async function cancelOutdatedRuns(
  { store }: PolicyHost,
  subject: Subject,
  object: StoredPolicy | undefined,
): Promise<void> {
  const runs = await store.list({ policy: subject.namespace ? `${subject.namespace}/${subject.name}` : subject.name });
  for (const { id, state, origin } of runs) {
    const isCurrent = origin?.uid === object?.metadata.uid && origin?.generation === object?.metadata.generation;
    if (origin?.kind !== subject.kind || isCurrent || hasEnded(state)) continue;
    await stopRun(store, id, "cancelled", {
      reason: "cancelled",
      message: `Its policy was ${object ? "changed" : "deleted"}.`,
    });
  }
}

/** What went wrong with an earlier spec says nothing of this one. */
function withoutTrouble(lane: Lane | undefined): Lane["lastRun"] {
  return lane?.lastRun && { ...lane.lastRun, reason: undefined, message: undefined };
}

function foundNothing({ state, counts, gaps }: LastRun): boolean {
  return state === "done" && counts.planned + counts.kept + gaps === 0;
}
