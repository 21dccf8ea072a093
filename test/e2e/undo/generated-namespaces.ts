import fc from "fast-check";
import type { CustomKind } from "../../support/decision/custom-kinds.ts";
import * as make from "../../support/objects.ts";
import type { Json } from "../../testbed/api.ts";
import type { Namespace } from "../../testbed/cluster.ts";
import { KEEP_UNTIL } from "./fixtures.ts";

export const CUSTOM_KIND = "Database";

const role = make.builder("rbac.authorization.k8s.io/v1", "Role");

/** Each makes the object of that name, with generated text in it where the kind has room. */
const BUILT_IN: Record<string, (name: string, labels: Json, text: string) => Json> = {
  ConfigMap: (name, labels, text) => make.configMap(name, labels, { data: { text }, immutable: text.length % 2 === 0 }),
  Secret: (name, labels, text) => make.secret(name, labels, { stringData: { text } }),
  Service: (name, labels) => make.service(name, labels),
  ServiceAccount: (name, labels) => make.serviceAccount(name, labels, { imagePullSecrets: [{ name: "registry" }] }),
  Deployment: (name, labels) => make.deployment(name, labels),
  StatefulSet: (name, labels) => make.statefulSet(name, labels, { spec: { replicas: 0 } }),
  CronJob: (name, labels) => make.cronJob(name, labels),
  Job: (name, labels) => make.job(name, labels, { spec: { suspend: true } }),
  PersistentVolumeClaim: (name, labels) => make.persistentVolumeClaim(name, labels),
  Role: (name, labels) => role(name, labels, { rules: [{ apiGroups: [""], resources: ["pods"], verbs: ["get"] }] }),
};

export const KINDS = [...Object.keys(BUILT_IN), CUSTOM_KIND];

const word = fc.stringMatching(/^[a-z]{1,8}$/);
const text = fc.string({ unit: "grapheme", maxLength: 30 });
const blueprint = fc.record({
  kind: fc.constantFrom(...KINDS, CUSTOM_KIND, "Secret"),
  labels: fc.dictionary(word, word, { maxKeys: 2, noNullPrototype: true }),
  annotations: fc.dictionary(word, text, { maxKeys: 2, noNullPrototype: true }),
  text,
  /** Each picks one of the objects before it. */
  owners: fc.array(fc.nat(), { maxLength: 2 }),
  isControlled: fc.boolean(),
});

export type Blueprint = typeof blueprint extends fc.Arbitrary<infer Value> ? Value : never;

export function generateNamespaces(seed: number, count: number): { objects: Blueprint[]; chart: Blueprint[] }[] {
  const objects = fc.array(blueprint, { minLength: 10, maxLength: 16 });
  const chart = fc.array(blueprint, { minLength: 2, maxLength: 4 });
  return fc.sample(fc.record({ objects, chart }), { seed, numRuns: count });
}

export function objectOf({ kind, labels, annotations, text }: Blueprint, name: string, custom: CustomKind): Json {
  const object = BUILT_IN[kind]?.(name, labels, text) ?? custom.build(name, labels, { spec: { text } });
  return { ...object, metadata: { ...object.metadata, annotations } };
}

export async function populate(namespace: Namespace, blueprints: Blueprint[], custom: CustomKind): Promise<void> {
  const created: Json[] = [];
  for (const [index, each] of blueprints.entries()) {
    const object = objectOf(each, `object-${index}`, custom);
    const owners = new Set(index === 0 ? [] : each.owners.map((pick) => created[pick % index]));
    object.metadata.ownerReferences = [...owners].map((owner, position) =>
      make.ownerReference(owner, { controller: each.isControlled && position === 0 }),
    );
    created.push(await namespace.apply(object, "deployer"));
  }
}

/**
 * What a restore promises of each object, by `Kind/name`. A UID is replaced by the name of the object that has it, so an
 * owner reference compares equal only if it leads to the live owner.
 */
export async function contentsOf(namespace: Namespace, custom: CustomKind): Promise<Record<string, Json>> {
  const lists = KINDS.map(async (kind) =>
    (await namespace.list(kind === CUSTOM_KIND ? custom.kind : kind)).map((object) => ({ ...object, kind })),
  );
  const objects = [
    ...(await Promise.all(lists)).flat(),
    { ...(await namespace.get("Namespace", namespace.name)), kind: "Namespace" },
  ];
  const refOf = ({ kind, metadata }: Json) => `${kind}/${metadata.name}`;
  let json = JSON.stringify(Object.fromEntries(objects.map((object) => [refOf(object), promised(object)])));
  for (const object of objects) json = json.replaceAll(object.metadata.uid, `the uid of ${refOf(object)}`);
  return JSON.parse(json);
}

function promised({ metadata, status: _, ...content }: Json): Json {
  const { [KEEP_UNTIL]: _mark, "deployment.kubernetes.io/revision": _rev, ...annotations } = metadata.annotations ?? {};
  // A Job that has no labels is given its template's, with its UID among them.
  const labels = Object.entries(metadata.labels ?? {}).filter(([key]) => !key.endsWith("controller-uid"));
  const appliers = metadata.managedFields?.filter(({ operation }) => operation === "Apply") ?? [];
  return {
    ...content,
    annotations,
    labels: Object.fromEntries(labels),
    owners: metadata.ownerReferences?.toSorted((a, b) => a.name.localeCompare(b.name)),
    appliedBy: appliers.map(({ manager }) => manager),
  };
}
