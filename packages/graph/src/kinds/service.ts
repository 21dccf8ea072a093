import type { ApiError, KubeObject } from "@kubesweep/kube";
import type { Facts } from "../node.ts";
import { edgeTo, selectorOf } from "./edges.ts";
import { namedReferences } from "./named-references.ts";
import { type Body, drop, type Profile } from "./profile.ts";

function serviceFacts(service: Body): Facts {
  const { metadata, spec } = service;
  const selector = selectorOf(spec?.selector && { matchLabels: spec.selector });
  const pods = { group: "", kind: "Pod", namespace: metadata.namespace, selector };
  return { edges: [...namedReferences(service, { metadata }), ...edgeTo("serves", "spec.selector", pods)] };
}

/** Endpoints have no owner reference. Kubernetes deletes those that have a deleted Service's name, whoever made them. */
function endpointsFacts({ metadata: { namespace, name, managedFields } }: KubeObject): Facts {
  return {
    edges: edgeTo("ownedBy", "metadata.name", { group: "", kind: "Service", namespace, name }),
    isDerived: managedFields?.some(({ manager }) => manager === "kube-controller-manager"),
  };
}

export const SERVICES: Profile[] = [
  // Annotations name a load balancer's certificates.
  {
    group: "",
    kind: "Service",
    fromBody: serviceFacts,
    needs: ["Secret"],
    takes: ["Endpoints", "EndpointSlice"],
    restoreOrder: "data",
  },
  { group: "", kind: "Endpoints", fromMetadata: endpointsFacts, isPartOfOwner: true },
  {
    group: "discovery.k8s.io",
    kind: "EndpointSlice",
    fromMetadata: ({ metadata }) => ({
      isDerived: metadata.labels?.["endpointslice.kubernetes.io/managed-by"]?.endsWith("-controller.k8s.io"),
    }),
    isPartOfOwner: true,
  },
];

/**
 * Gives up the addresses of a Service that the server refused because another has taken them since, and no others:
 * clients and firewalls know them. Returns what it gave up, if anything.
 */
export function yieldAddresses(draft: Body, { code, status, message }: ApiError): string | undefined {
  if (draft.apiVersion !== "v1" || draft.kind !== "Service") return undefined;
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
