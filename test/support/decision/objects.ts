import type { Json } from "../../testbed/api.ts";
import { builder, deployment, ownerReference, statefulSet } from "../objects.ts";

export const OLD = { app: "old" };
export const KEEP = { "kubesweep.dev/keep": "true" };
export const SELECT = ["select", "-l", "app=old", "--yes"];
export const PRUNE = ["prune", "-f", "-", "-l", "app=old", "--yes"];

// These three are a builder's `extra`.
export const ownedBy = (...owners: Json[]): Json => ({
  metadata: { ownerReferences: owners.map((owner) => ownerReference(owner)) },
});
export const controlledBy = (owner: Json): Json => ({
  metadata: { ownerReferences: [ownerReference(owner, { controller: true })] },
});
export const annotatedWith = (annotations: Json): Json => ({ metadata: { annotations } });

const VOLUME_SOURCES = {
  ConfigMap: (name: string) => ({ configMap: { name } }),
  Secret: (secretName: string) => ({ secret: { secretName } }),
  PersistentVolumeClaim: (claimName: string) => ({ persistentVolumeClaim: { claimName } }),
};

export const isMountable = (kind: string): boolean => kind in VOLUME_SOURCES;

/** The part of a pod, or of a pod template, that mounts each `Kind/name`. */
export function mounting(...refs: string[]): Json {
  const volumes = refs.map((ref, index) => {
    const [kind, name] = ref.split("/");
    return { name: `volume-${index}`, ...VOLUME_SOURCES[kind](name) };
  });
  return { spec: { volumes } };
}

/** A Deployment whose pods, and so its ReplicaSet, carry its labels too, as most charts have it. */
export function labelledThroughout(name: string, labels: Json, replicas = 1): Json {
  return deployment(name, labels, { spec: { replicas, template: { metadata: { labels } } } });
}

/** Its controller makes the claim data-NAME-0, which lacks `labels`, and gives it the StatefulSet as its owner. */
export function withOwnedClaim(name: string, labels: Json, metadata: Json = {}): Json {
  const claim = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
  return statefulSet(name, labels, {
    metadata,
    spec: {
      persistentVolumeClaimRetentionPolicy: { whenDeleted: "Delete" },
      volumeClaimTemplates: [{ metadata: { name: "data" }, spec: claim }],
    },
  });
}

/** A CSI volume. `csi` is added to its source, and `spec` to its spec. */
export function persistentVolume(name: string, csi: Json, spec: Json = {}): Json {
  const source = { driver: "disk.example.com", volumeHandle: name, ...csi };
  return builder("v1", "PersistentVolume")(
    name,
    {},
    { spec: { accessModes: ["ReadWriteOnce"], capacity: { storage: "1Gi" }, csi: source, ...spec } },
  );
}

/** Its selectors match no object of any test, so the API server never calls it. */
export function webhook(name: string, service: Json, { failurePolicy = "Fail", labels = {} } = {}): Json {
  return builder("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration")(name, labels, {
    webhooks: [
      {
        name: "check.example.com",
        admissionReviewVersions: ["v1"],
        sideEffects: "None",
        failurePolicy,
        clientConfig: { service },
        namespaceSelector: { matchLabels: { "checked-by": name } },
        objectSelector: { matchLabels: { "checked-by": name } },
        rules: [{ apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["configmaps"] }],
      },
    ],
  });
}

/** A RoleBinding or ClusterRoleBinding of a ClusterRole to one account. */
export function binding(kind: string, name: string, role: string, account: Json): Json {
  const roleRef = { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: role };
  const subjects = [{ kind: "ServiceAccount", ...account }];
  return builder("rbac.authorization.k8s.io/v1", kind)(name, {}, { roleRef, subjects });
}
