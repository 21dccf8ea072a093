import { refText } from "@kubesweep/graph";
import { type KubeObject, listAll, loadCatalog, resourceOf } from "@kubesweep/kube";
import { nextOccurrence, POLICY_KINDS, type Policy, type PolicyStatus, parseDuration } from "@kubesweep/policy";
import type { Forecast } from "../model/answers.ts";
import { requestOf } from "../model/origin.ts";
import { type Explained, forecast } from "./forecast.ts";

/** What can't be looked at becomes a note, and costs the answer nothing else. */
export type OrNote = <T>(what: string, finding: Promise<T[]>) => Promise<T[]>;

type StoredPolicy = KubeObject<unknown, PolicyStatus>;

/** The namespaces of an object and of what could take it. */
export function namespacesOf({ lineage }: Explained): string[] {
  return [...new Set(lineage.flatMap(({ metadata }) => metadata.namespace ?? []))];
}

/** What the policies that are stored in the cluster will make of an object. */
export async function policyForecasts(subject: Explained, orNote: OrNote): Promise<Forecast[]> {
  const { cluster } = subject;
  const catalog = await loadCatalog(cluster);
  const lists = POLICY_KINDS.filter((resource) => resourceOf(catalog, resource)).flatMap((resource) =>
    (resource.namespaced ? namespacesOf(subject) : [undefined]).map((namespace) =>
      orNote(`the ${resource.plural}`, listAll(cluster, resource, { namespace })),
    ),
  );
  const forecasts = ((await Promise.all(lists)).flat() as StoredPolicy[]).map((stored) => {
    const by = refText({ kind: stored.kind, ...stored.metadata });
    return orNote(by, forecastOf(stored, by, subject));
  });
  return (await Promise.all(forecasts)).flat();
}

async function forecastOf(stored: StoredPolicy, by: string, subject: Explained): Promise<Forecast[]> {
  const { cluster, tenantAccount } = subject;
  const request = await requestOf(stored, tenantAccount);
  const { policy } = request;
  const { suspend, clusters, schedule, every, watch } = policy;
  if (suspend || (clusters?.length && !clusters.includes(cluster.name))) return [];

  const isObserved = stored.status?.observedGeneration === stored.metadata.generation;
  const onCluster = stored.status?.clusters?.find(({ name }) => name === (clusters?.length ? cluster.name : ""));
  const nextRun = (isObserved && Date.parse(onCluster?.nextRunTime ?? "")) || undefined;
  const runsOnce = !schedule && !every && !watch;
  const found = await forecast(subject, request, { runTime: (time) => runTimeOf(policy, nextRun, time, subject.now) });
  if (!found) return [];
  const caveat = runsOnce && found.verdict === "takes" ? "; it runs only when its spec changes" : "";
  return [{ by, ...found, message: found.message + caveat }];
}

/** The first run of a policy at or after `time`. `nextRun` is the one that its status announces, which may be overdue. */
async function runTimeOf(
  { schedule, timeZone, every }: Policy,
  nextRun: number | undefined,
  time: number,
  now: number,
): Promise<number> {
  if (!schedule && !every) return time;
  const first = Math.max(now, nextRun ?? (schedule ? await nextOccurrence(schedule, timeZone, now) : now));
  if (time <= first) return first;
  if (schedule) return nextOccurrence(schedule, timeZone, time - 1);
  const period = parseDuration(every as string);
  return first + Math.ceil((time - first) / period) * period;
}
