import { getObject, type KubeObject, postEvent, type Resource, writeStatus } from "@kubesweep/kube";
import { contextsOf, InputError, POLICY_KINDS, type PolicyStatus, readyCondition } from "@kubesweep/policy";
import type { Agenda, Subject } from "@kubesweep/queue";
import { type Host, hasEnded, type RunRequest, requestOf, stopRun } from "@kubesweep/run";
import { iso, type LastRun, observeActiveRun, type Standing } from "./active-run.ts";
import { firstRunTime } from "./cadence.ts";
import { type NextStep, nextStep } from "./next-run.ts";
import { eventFor, overClusters, type Readiness, readiness } from "./status.ts";

/** A busy policy has thousands of runs on record, and those that have not ended are among its newest. */
const NEWEST_RUNS = 100;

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
  const write = (ready: Readiness, standings: Standing[]): Promise<StoredPolicy> => {
    const condition = readyCondition(status.conditions, { ...ready, observedGeneration: generation }, now);
    return writeStatus(cluster, resource, object, {
      observedGeneration: generation,
      conditions: [condition],
      ...overClusters(standings),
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
    const observed = await Promise.all(
      (status.clusters ?? []).map((standing) => observeActiveRun(store, uid, standing, now)),
    );
    await write(
      ready,
      observed.map(({ standing }) => ({ ...standing, nextRunTime: undefined })),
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
      const known = status.clusters?.find((standing) => standing.name === name);
      const current = known && status.observedGeneration === generation;
      const standing = current
        ? known
        : { ...known, name, lastRun: withoutTrouble(known), nextRunTime: iso(await firstRunTime(policy, now)) };
      // A context that has left the kubeconfig fails its next run, which says so.
      const until = async (time: number): Promise<number> =>
        time - (await host.clusters.get(name || undefined).catch(() => cluster)).now();
      return nextStep(standing, {
        store,
        uid,
        request,
        parts: parts.filter((part) => part.cluster === name),
        now,
        until,
      });
    }),
  );
  // Before the status forgets the runs that they came from.
  await agenda.armParts(
    subject,
    steps.flatMap((step) => step.arm),
  );
  const standings = steps.map((step) => step.standing);
  await write(readiness(policy, standings), standings);

  const act = async ({ news, start }: NextStep): Promise<void> => {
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
  const policy = subject.namespace ? `${subject.namespace}/${subject.name}` : subject.name;
  const runs = await store.list({ policy, limit: NEWEST_RUNS });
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
function withoutTrouble(standing: Standing | undefined): Standing["lastRun"] {
  return standing?.lastRun && { ...standing.lastRun, reason: undefined, message: undefined };
}

function foundNothing({ state, counts, gaps }: LastRun): boolean {
  return state === "done" && counts.planned + counts.kept + gaps === 0;
}
