import type { Json } from "../testbed/api.ts";

type Labels = Record<string, string>;
/** `extra` is merged into the object, deeply; its arrays replace. */
type Builder = (name: string, labels?: Labels, extra?: Json) => Json;

const isPlain = (value: Json) => value?.constructor === Object;

function merge(base: Json, extra: Json): Json {
  if (!isPlain(base) || !isPlain(extra)) return extra;
  return { ...base, ...Object.fromEntries(Object.keys(extra).map((key) => [key, merge(base[key], extra[key])])) };
}

export function builder(apiVersion: string, kind: string, content: (name: string) => Json = () => ({})): Builder {
  return (name, labels = {}, extra = {}) =>
    merge({ apiVersion, kind, metadata: { name, labels }, ...content(name) }, extra);
}

const podSpec = () => ({ containers: [{ name: "main", image: "app:1" }] });
const jobSpec = () => ({ template: { spec: { ...podSpec(), restartPolicy: "Never" } } });
const workload = (name: string) => ({
  spec: {
    replicas: 1,
    selector: { matchLabels: { workload: name } },
    template: { metadata: { labels: { workload: name } }, spec: podSpec() },
  },
});

export const configMap = builder("v1", "ConfigMap", () => ({ data: { key: "value" } }));
export const secret = builder("v1", "Secret", () => ({ stringData: { password: "correct-horse" } }));
export const serviceAccount = builder("v1", "ServiceAccount");
export const service = builder("v1", "Service", (name) => ({
  spec: { selector: { workload: name }, ports: [{ port: 80 }] },
}));
export const pod = builder("v1", "Pod", () => ({ spec: podSpec() }));
export const node = builder("v1", "Node");
export const persistentVolumeClaim = builder("v1", "PersistentVolumeClaim", () => ({
  spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
}));
export const deployment = builder("apps/v1", "Deployment", workload);
export const replicaSet = builder("apps/v1", "ReplicaSet", workload);
export const statefulSet = builder("apps/v1", "StatefulSet", workload);
export const job = builder("batch/v1", "Job", () => ({ spec: jobSpec() }));
export const cronJob = builder("batch/v1", "CronJob", () => ({
  spec: { schedule: "0 0 * * *", jobTemplate: { spec: jobSpec() } },
}));
export const lease = builder("coordination.k8s.io/v1", "Lease");
export const clusterRole = builder("rbac.authorization.k8s.io/v1", "ClusterRole");

/** A definition that accepts any content. The first version is the stored one. */
export function crd(group: string, kind: string, { scope = "Namespaced", versions = ["v1"], labels = {} } = {}): Json {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  return builder("apiextensions.k8s.io/v1", "CustomResourceDefinition")(`${plural}.${group}`, labels, {
    spec: {
      group,
      scope,
      names: { kind, plural },
      versions: versions.map((name, index) => ({ name, served: true, storage: index === 0, schema })),
    },
  });
}

/** For `metadata.ownerReferences`, from an object that the API server returned. */
export function ownerReference({ apiVersion, kind, metadata }: Json, { controller = false } = {}): Json {
  return { apiVersion, kind, name: metadata.name, uid: metadata.uid, controller };
}
