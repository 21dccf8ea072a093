import { CONDITIONAL_TTLS } from "@kubesweep/conditional-ttl";
import { refText, stopFor } from "@kubesweep/engine";
import { type Clusters, type KubeObject, listAll, loadCatalog, resourceOf } from "@kubesweep/kube";
import { POLICY_KINDS, type PolicySpec, type PolicyStatus } from "@kubesweep/policy";
import type { Backend, Pause } from "@kubesweep/queue";
import type { Overview } from "./contract.ts";

const EXPIRING_SHOWN = 10;
const WAKEUPS_READ = 200;

/** The dashboard's first page. It is most needed when the cluster is in trouble, so that is only a note. */
export async function overviewOf(backend: Backend, clusters: Clusters, pause: Pause): Promise<Overview> {
  const notes = new Set<string>();
  const orNote = <T>(reading: Promise<T>, fallback: T): Promise<T> =>
    reading.catch((error) => {
      if (!stopFor(error)) throw error;
      notes.add(error.message);
      return fallback;
    });
  const [paused, deletes, queues, workers, policies] = await Promise.all([
    orNote(pause.isPaused(), false),
    backend.activity.deletes(),
    backend.queues.depths(),
    backend.activity.workers(),
    orNote(policiesOf(clusters), []),
  ]);
  return { paused, deletes, queues, workers, policies, expiring: await expiring(backend, policies), notes: [...notes] };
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
    ready: status?.conditions?.[0],
    lastRun: status?.lastRun,
    nextRunTime: status?.nextRunTime,
  }));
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
