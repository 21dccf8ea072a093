import { setMaxListeners } from "node:events";
import { CONDITIONAL_TTLS } from "@kubesweep/conditional-ttl";
import {
  type Cluster,
  type Clusters,
  forgetCatalog,
  grantFor,
  loadCatalog,
  observe,
  type Resource,
  resourceOf,
} from "@kubesweep/kube";
import { POLICY_KINDS } from "@kubesweep/policy";
import type { Agenda } from "@kubesweep/queue";
import { type Runtime, repeat } from "@kubesweep/service";
import { followKind } from "./follow-kind.ts";
import { WatchingPolicies } from "./watching-policies.ts";

const CRDS: Resource = {
  group: "apiextensions.k8s.io",
  version: "v1",
  kind: "CustomResourceDefinition",
  plural: "customresourcedefinitions",
  namespaced: false,
};

/** Discovery is cached for a minute, so most of these make no request. */
const REFRESH_MS = 10_000;
/** A CRD reaches discovery a moment after its last event, and later on a busy server or on another replica. */
const CRD_SETTLE_MS = [500, 5000];

/** Watches everything from nothing, until `signal` aborts. Its first lists rebuild every wake-up and timer. */
export function startSession(
  runtime: Runtime,
  clusters: Clusters,
  cluster: Cluster,
  agenda: Agenda,
  signal: AbortSignal,
): void {
  const { log, warn } = runtime;
  setMaxListeners(0, signal);
  const policies = new WatchingPolicies(runtime, clusters, agenda, signal);
  const followed = new Set<Resource>();
  const isNew = (resource: Resource): boolean => !followed.has(resource) && Boolean(followed.add(resource));
  const refreshFailed = warn("could not discover the cluster's kinds");

  function follow(resource: Resource): void {
    log.info({ kind: resource.kind }, "watching");
    const isPolicy = resource !== CONDITIONAL_TTLS;
    const options = { metadataOnly: !isPolicy, signal, failed: warn(`could not watch ${resource.kind}`) };
    void followKind(cluster, resource, options, async (changes) => {
      await agenda.wake(changes.map(({ subject }) => subject));
      for (const change of isPolicy ? changes : []) await policies.update(change);
    });
  }

  function followCrds(): void {
    let settling: NodeJS.Timeout[] = [];
    const rediscover = (): void => {
      forgetCatalog(cluster);
      if (!signal.aborted) refresh().catch(refreshFailed);
    };
    const changed = (): void => {
      settling.forEach(clearTimeout);
      settling = CRD_SETTLE_MS.map((ms) => setTimeout(rediscover, ms).unref());
    };
    void observe(
      cluster,
      CRDS,
      { metadataOnly: true, signal },
      { present: changed, deleted: changed, failed: warn("could not watch CRDs") },
    );
  }

  async function refresh(): Promise<void> {
    policies.refresh();
    const catalog = await loadCatalog(cluster);
    for (const resource of [...POLICY_KINDS, CONDITIONAL_TTLS])
      if (resourceOf(catalog, resource) && isNew(resource)) follow(resource);
    if ((await grantFor(cluster, "watch", CRDS)) === true && isNew(CRDS)) followCrds();
  }

  void repeat(REFRESH_MS, signal, refresh, refreshFailed);
}
