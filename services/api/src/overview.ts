import { setTimeout as sleep } from "node:timers/promises";
import { CONDITIONAL_TTLS } from "@kubesweep/conditional-ttl";
import { refText } from "@kubesweep/graph";
import { type Clusters, type KubeObject, listAll, loadCatalog, resourceOf } from "@kubesweep/kube";
import { POLICY_KINDS, type PolicySpec, type PolicyStatus } from "@kubesweep/policy";
import type { Backend, Pause } from "@kubesweep/queue";
import { noCounts, StopError, stopFor } from "@kubesweep/run";
import type { Overview } from "./contract.ts";

const EXPIRING_SHOWN = 10;
const WAKEUPS_READ = 200;
const CLUSTER_WAIT_MS = 3000;

/** Reads the dashboard's first page. It is most needed when the cluster is in trouble, so that is only a note. */
export function overviewReader(backend: Backend, clusters: Clusters, pause: Pause): () => Promise<Overview> {
  const readPaused = impatient(() => pause.isPaused());
  const readPolicies = impatient(() => policiesOf(clusters));
  return async () => {
    const notes = new Set<string>();
    const orNote = <T>(reading: Promise<T>, fallback: T): Promise<T> =>
      reading.catch((error) => {
        if (!stopFor(error)) throw error;
        notes.add(error.message);
        return fallback;
      });
    const [paused, deletes, queues, workers, policies] = await Promise.all([
      orNote(readPaused(), false),
      backend.activity.deletes(),
      backend.queues.depths(),
      backend.activity.workers(),
      orNote(readPolicies(), []),
    ]);
    return {
      paused,
      deletes,
      queues,
      workers,
      policies,
      expiring: await expiring(backend, policies),
      notes: [...notes],
    };
  };
}

/** Callers share the read that is under way, so that polling piles nothing onto a slow cluster, and wait only so long. */
function impatient<T>(read: () => Promise<T>): () => Promise<T> {
  let underWay: Promise<T> | undefined;
  const giveUp = async (): Promise<never> => {
    await sleep(CLUSTER_WAIT_MS, undefined, { ref: false });
    throw new StopError("unreachable", "The cluster is not answering, so its policies are not shown.");
  };
  return () => {
    underWay ??= read().finally(() => {
      underWay = undefined;
    });
    return Promise.race([underWay, giveUp()]);
  };
}

async function policiesOf(clusters: Clusters): Promise<Overview["policies"]> {
  const cluster = await clusters.get();
  const catalog = await loadCatalog(cluster);
  const lists = await Promise.all(
    POLICY_KINDS.filter((kind) => resourceOf(catalog, kind)).map((kind) => listAll(cluster, kind)),
  );
  return (lists.flat() as KubeObject<PolicySpec, PolicyStatus>[]).map(({ kind, metadata, spec, status }) => ({
    kind,
    namespace: metadata.namespace,
    name: metadata.name,
    rule: spec?.rule ?? "",
    action: spec?.action ?? "report",
    trigger: spec?.watch ? "watch" : spec?.every ? `every ${spec.every}` : (spec?.schedule ?? "once"),
    ready: readiness(status),
    lastRun: status?.lastRun && { ...status.lastRun, counts: { ...noCounts(), ...status.lastRun.counts } },
    nextRunTime: status?.nextRunTime,
  }));
}

function readiness(policyStatus: PolicyStatus | undefined): Overview["policies"][number]["ready"] {
  const ready = policyStatus?.conditions?.find(({ type }) => type === "Ready");
  return ready && { status: ready.status, reason: ready.reason, message: ready.message };
}

async function expiring({ agenda }: Backend, policies: Overview["policies"]): Promise<Overview["expiring"]> {
  const ofPolicies = policies
    .filter(({ trigger }) => trigger === "watch")
    .map(async (policy) =>
      (await agenda.parts(policy, EXPIRING_SHOWN)).map(({ narrow: { kind, namespace }, cluster, inMs }) => ({
        inMs,
        what: [kind, namespace && `in ${namespace}`, cluster && `on ${cluster}`].filter(Boolean).join(" "),
        by: refText(policy),
      })),
    );
  const ofTtls = (await agenda.upcoming(WAKEUPS_READ))
    .filter(({ subject }) => subject.kind === CONDITIONAL_TTLS.kind)
    .map(({ subject, inMs }) => ({ inMs, what: `Targets in ${subject.namespace}`, by: refText(subject) }));
  return [...(await Promise.all(ofPolicies)).flat(), ...ofTtls]
    .sort((a, b) => a.inMs - b.inMs)
    .slice(0, EXPIRING_SHOWN)
    .map(({ inMs, ...rest }) => ({ at: new Date(Date.now() + inMs).toISOString(), ...rest }));
}
