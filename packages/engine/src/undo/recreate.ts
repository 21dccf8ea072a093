import { setTimeout as sleep } from "node:timers/promises";
import {
  type Cluster,
  createObject,
  hasCode,
  type KubeObject,
  type OwnerReference,
  patchObject,
  qualifiedKind,
  type Resource,
} from "@kubesweep/kube";
import { timestamp } from "@kubesweep/policy";
import { KEEP_UNTIL } from "../guards/keep-marker.ts";

// biome-ignore lint/suspicious/noExplicitAny: each repair knows the fields of its own kind
type Draft = any;

const GRACE_MS = 24 * 3_600_000;
const CRD_WAIT_MS = 10_000;

/** What the server once filled in, and refuses or trips over when it is sent back. */
const REPAIRS: Record<string, (draft: Draft) => void> = {
  "Job.batch"({ metadata, spec }) {
    if (spec.manualSelector) return;
    spec.selector = undefined;
    for (const holder of [metadata, spec.template.metadata])
      drop(holder?.labels, /^(batch\.kubernetes\.io\/)?controller-uid$/);
  },
  Pod({ spec }) {
    spec.ephemeralContainers = undefined;
  },
  Secret(secret) {
    if (secret.type !== "kubernetes.io/service-account-token") return;
    secret.data = undefined;
    drop(secret.metadata.annotations, /^kubernetes\.io\/service-account\.uid$/);
  },
  PersistentVolumeClaim: ({ metadata }) => drop(metadata.annotations, /^pv\.kubernetes\.io\//),
  PersistentVolume: ({ spec }) => drop(spec.claimRef, /^(uid|resourceVersion)$/),
};

/** Creates a saved object again, so that the next deploy still works on it. A 409 means that its name is taken. */
export async function recreate(
  cluster: Cluster,
  resource: Resource,
  saved: KubeObject,
  owners: OwnerReference[],
): Promise<KubeObject> {
  const draft: Draft = structuredClone(saved);
  drop(draft.metadata, /^(uid|resourceVersion|generation|selfLink|managedFields|creationTimestamp|deletion.*)$/);
  const keepUntil = timestamp(cluster.now() + GRACE_MS);
  draft.metadata.annotations = { ...draft.metadata.annotations, [KEEP_UNTIL]: keepUntil };
  draft.metadata.ownerReferences = owners.length > 0 ? owners : undefined;
  REPAIRS[qualifiedKind(resource)]?.(draft);

  const created = await create(cluster, resource, draft, performance.now() + CRD_WAIT_MS).catch((error) => {
    if (qualifiedKind(resource) !== "Service" || !hasCode(error, 422)) throw error;
    return createObject(cluster, resource, withFreshAddresses(draft));
  });
  // Create makes us the manager of every field, and the next server-side apply would conflict with us.
  const { managedFields } = saved.metadata;
  if (managedFields?.length) {
    await patchObject(cluster, resource, created.metadata, { metadata: { uid: created.metadata.uid, managedFields } });
  }
  return created;
}

/** A kind whose CRD was restored a moment ago has no route yet. */
async function create(cluster: Cluster, resource: Resource, draft: Draft, deadline: number): Promise<KubeObject> {
  try {
    return await createObject(cluster, resource, draft);
  } catch (error) {
    if (!hasCode(error, 404) || error.status?.details?.name || performance.now() > deadline) throw error;
    await sleep(250);
    return create(cluster, resource, draft, deadline);
  }
}

/** Another Service has taken its cluster IP or a node port since. */
function withFreshAddresses(service: Draft): Draft {
  const { spec } = service;
  drop(spec, spec.clusterIP === "None" ? /^healthCheckNodePort$/ : /^(clusterIPs?|healthCheckNodePort)$/);
  for (const port of spec.ports ?? []) port.nodePort = undefined;
  return service;
}

function drop(fields: Record<string, unknown> | undefined, pattern: RegExp): void {
  for (const key of Object.keys(fields ?? {})) if (pattern.test(key)) delete fields?.[key];
}
