import { type ApiError, type KubeObject, type OwnerReference, qualifiedKind } from "@kubesweep/kube";
import { timestamp } from "@kubesweep/policy";
import { refOf } from "../context.ts";
import { KEEP_UNTIL } from "../guards/keep-marker.ts";

// biome-ignore lint/suspicious/noExplicitAny: each repair knows the fields of its own kind
export type Draft = any;

const GRACE_MS = 24 * 3_600_000;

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

/** A saved object as the API server will accept it, marked so that no policy takes it straight back. */
export function draftOf(saved: KubeObject, owners: OwnerReference[], now: number): Draft {
  const draft: Draft = structuredClone(saved);
  drop(draft.metadata, /^(uid|resourceVersion|generation|selfLink|managedFields|creationTimestamp|deletion.*)$/);
  draft.metadata.annotations = { ...draft.metadata.annotations, [KEEP_UNTIL]: timestamp(now + GRACE_MS) };
  draft.metadata.ownerReferences = owners.length > 0 ? owners : undefined;
  REPAIRS[qualifiedKind(refOf(saved))]?.(draft);
  return draft;
}

/**
 * Gives up the addresses of a Service that the server refused because another has taken them since, and no others:
 * clients and firewalls know them. Returns what it gave up, if anything.
 */
export function yieldAddresses(draft: Draft, { code, status, message }: ApiError): string | undefined {
  if (qualifiedKind(refOf(draft)) !== "Service") return undefined;
  const { spec } = draft;
  // The server reports a taken health check port as its own failure.
  if (spec.healthCheckNodePort && /healthCheck ?NodePort/i.test(message)) {
    spec.healthCheckNodePort = undefined;
    return "health check port";
  }
  const field = (code === 422 && status?.details?.causes?.[0]?.field) || "";
  if (field.startsWith("spec.clusterIP") && spec.clusterIP && spec.clusterIP !== "None") {
    drop(spec, /^clusterIPs?$/);
    return "cluster IP";
  }
  const port = spec.ports?.[Number(/^spec\.ports\[(\d+)\]\.nodePort$/.exec(field)?.[1])];
  if (!port?.nodePort) return undefined;
  port.nodePort = undefined;
  return "node port";
}

function drop(fields: Record<string, unknown> | undefined, pattern: RegExp): void {
  for (const key of Object.keys(fields ?? {})) if (pattern.test(key)) delete fields?.[key];
}
