import type { GroupKind, KubeObject } from "@kubesweep/kube";

export type ConfigKind = "ConfigMap" | "Secret";

export interface Reference {
  kind: ConfigKind;
  namespace: string | undefined;
  name: string;
}

/** A kind whose objects can name a ConfigMap or Secret. */
export interface Referrer extends GroupKind {
  references(object: KubeObject): Reference[];
  secretsOnly?: boolean;
  /** Its references may point into other namespaces. */
  crossesNamespaces?: boolean;
  /** The built-in roles can't list it and few clusters have any, so it is read only where that is permitted. */
  optional?: boolean;
}

const CONTAINERS = ["containers", "initContainers", "ephemeralContainers"];
const SECRET_REF_VOLUMES = ["cephfs", "cinder", "flexVolume", "iscsi", "rbd", "scaleIO", "storageos"];

/** Every field of a pod spec that names a ConfigMap or Secret. A test compares this with the API's own schema. */
export const POD_SPEC_PATHS: Record<ConfigKind, string[]> = {
  ConfigMap: [
    "volumes.configMap.name",
    "volumes.projected.sources.configMap.name",
    ...CONTAINERS.flatMap((list) => [
      `${list}.env.valueFrom.configMapKeyRef.name`,
      `${list}.envFrom.configMapRef.name`,
    ]),
  ],
  Secret: [
    "imagePullSecrets.name",
    "volumes.secret.secretName",
    "volumes.projected.sources.secret.name",
    "volumes.azureFile.secretName",
    "volumes.csi.nodePublishSecretRef.name",
    ...SECRET_REF_VOLUMES.map((volume) => `volumes.${volume}.secretRef.name`),
    ...CONTAINERS.flatMap((list) => [`${list}.env.valueFrom.secretKeyRef.name`, `${list}.envFrom.secretRef.name`]),
  ],
};

/** The values at a dotted path. A list on the way stands for each of its items. */
function valuesAt(root: unknown, path: string): unknown[] {
  let values = [root];
  for (const field of path.split(".")) {
    if (values.length === 0) break;
    values = values.flatMap((value) => (value as Record<string, unknown> | null)?.[field] ?? []);
  }
  return values;
}

function namesAt(paths: Partial<Record<ConfigKind, string[]>>, within?: string): Referrer["references"] {
  const fields = Object.entries(paths).flatMap(([kind, list]) =>
    list.map((path) => ({ kind: kind as ConfigKind, path })),
  );
  return (object) => {
    const root = within === undefined ? object : valuesAt(object, within)[0];
    const { namespace } = object.metadata;
    return fields.flatMap(({ kind, path }) =>
      valuesAt(root, path).map((name) => ({ kind, namespace, name: String(name) })),
    );
  };
}

function workload(group: string, kind: string, podSpec = "spec.template.spec"): Referrer {
  return { group, kind, references: namesAt(POD_SPEC_PATHS, podSpec) };
}

const ingressTls = namesAt({ Secret: ["spec.tls.secretName"] });

/** Ingress controllers also take Secrets in annotations such as `…/auth-secret`, as `name` or `namespace/name`. */
function ingressReferences(ingress: KubeObject): Reference[] {
  const annotated = Object.entries(ingress.metadata.annotations ?? {})
    .filter(([key]) => key.endsWith("-secret"))
    .map(([, value]): Reference => {
      const [name = "", namespace = ingress.metadata.namespace] = value.split("/").reverse();
      return { kind: "Secret", namespace, name };
    });
  return [...ingressTls(ingress), ...annotated];
}

const GATEWAY_PATHS = [
  "spec.listeners.tls.certificateRefs",
  "spec.listeners.tls.frontendValidation.caCertificateRefs",
  "spec.tls.frontend.default.validation.caCertificateRefs",
  "spec.tls.frontend.perPort.tls.validation.caCertificateRefs",
  "spec.tls.backend.clientCertificateRef",
  "spec.backendTLS.clientCertificateRef",
  "spec.infrastructure.parametersRef",
];

function gatewayReferences(gateway: KubeObject): Reference[] {
  const refs = GATEWAY_PATHS.flatMap((path) => valuesAt(gateway, path)) as Partial<Reference>[];
  return refs.map(({ kind = "Secret", namespace = gateway.metadata.namespace, name = "" }) => ({
    kind,
    namespace,
    name,
  }));
}

export const REFERRERS: Referrer[] = [
  workload("", "Pod", "spec"),
  workload("", "ReplicationController"),
  workload("apps", "Deployment"),
  workload("apps", "ReplicaSet"),
  workload("apps", "StatefulSet"),
  workload("apps", "DaemonSet"),
  workload("apps", "ControllerRevision", "data.spec.template.spec"),
  workload("batch", "Job"),
  workload("batch", "CronJob", "spec.jobTemplate.spec.template.spec"),
  { ...workload("", "PodTemplate", "template.spec"), optional: true },
  {
    group: "",
    kind: "ServiceAccount",
    secretsOnly: true,
    references: namesAt({ Secret: ["secrets.name", "imagePullSecrets.name"] }),
  },
  {
    group: "networking.k8s.io",
    kind: "Ingress",
    secretsOnly: true,
    crossesNamespaces: true,
    references: ingressReferences,
  },
  { group: "gateway.networking.k8s.io", kind: "Gateway", crossesNamespaces: true, references: gatewayReferences },
  {
    group: "cert-manager.io",
    kind: "Certificate",
    secretsOnly: true,
    optional: true,
    references: namesAt({ Secret: ["spec.secretName"] }),
  },
];
