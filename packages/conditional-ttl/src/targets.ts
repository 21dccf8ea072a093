import { grantAdvice } from "@kubesweep/graph";
import {
  ApiError,
  type Cluster,
  findResource,
  getObject,
  groupOf,
  type KubeObject,
  listAll,
  type ServedResource,
} from "@kubesweep/kube";
import { withoutSecrets } from "@kubesweep/plan";
import { InputError, matchesSelector, parseSelector, selectorText } from "@kubesweep/policy";
import type { RecordedTarget, TargetSpec } from "./schema.ts";

export interface ResolvedTarget {
  spec: TargetSpec;
  /** The object, or for a selector the List, with `show` applied to each object. Undefined if a named one is absent. */
  state(show: (object: KubeObject) => object): object | undefined;
}

type Reference = TargetSpec["reference"];

/** etcd takes 1.5 MB, and `managedFields` repeats some of it. */
const STATUS_BYTES = 600_000;

/** Reads the targets as they are now. Throws an InputError that names the target which can't be read. */
export function resolveTargets(
  cluster: Cluster,
  namespace: string | undefined,
  specs: TargetSpec[],
): Promise<ResolvedTarget[]> {
  return Promise.all(
    specs.map((spec) =>
      resolveTarget(cluster, namespace, spec).catch((error) => {
        if (!(error instanceof ApiError || error instanceof InputError)) throw error;
        const advice = error instanceof ApiError && error.code === 403 ? grantAdvice(cluster) : "";
        throw new InputError(`Target ${spec.name}: ${error.message}${advice}`);
      }),
    ),
  );
}

async function resolveTarget(
  cluster: Cluster,
  namespace: string | undefined,
  spec: TargetSpec,
): Promise<ResolvedTarget> {
  const { reference } = spec;
  const { apiVersion = "" } = reference;
  const served = await findResource(cluster, (resource) => isKindOf(reference, resource));
  if (!served) throw new InputError(`the cluster has no kind ${reference.kind} in ${apiVersion}`);
  if (!served.namespaced) throw new InputError(`${served.kind} is cluster-scoped, and only this namespace is in reach`);
  // The version that the conditions were written for.
  const resource = { ...served, version: apiVersion.split("/").at(-1) as string };

  if (reference.name) {
    const object = await getObject(cluster, resource, { namespace, name: reference.name });
    if (!object && spec.includeWhenEvaluating)
      throw new InputError(`${resource.kind}/${reference.name} does not exist`);
    return { spec, state: (show) => object && show(object) };
  }
  if (!reference.labelSelector) throw new InputError("its reference needs a name or a labelSelector");
  const listed = await listAll(cluster, resource, { namespace, labelSelector: selectorText(reference.labelSelector) });
  const items = listed.filter(selectedBy(reference));
  return {
    spec,
    state: (show) => ({
      apiVersion,
      kind: `${resource.kind}List`,
      items: items.map((item) => show(item)),
    }),
  };
}

export function isKindOf(
  { apiVersion = "", kind = "" }: Reference,
  resource: Pick<ServedResource, "group" | "kind">,
): boolean {
  return resource.group === groupOf(apiVersion) && resource.kind.toLowerCase() === kind.toLowerCase();
}

export function selectedBy({ name, labelSelector }: Reference): (object: KubeObject) => boolean {
  if (name || !labelSelector) return ({ metadata }) => metadata.name === name;
  const selector = parseSelector(selectorText(labelSelector));
  return ({ metadata }) => matchesSelector(selector, metadata.labels);
}

/** For the status, and from there the CloudEvent: whole objects if they fit, or else their identities. */
export function recordTargets(targets: ResolvedTarget[]): RecordedTarget[] {
  const whole = (object: KubeObject): object =>
    withoutSecrets({ ...object, metadata: { ...object.metadata, managedFields: undefined } });
  const identity = ({ apiVersion, kind, metadata: { namespace, name, uid } }: KubeObject): object => ({
    apiVersion,
    kind,
    metadata: { namespace, name, uid },
  });
  for (const show of [whole, identity]) {
    const recorded = targets.map(({ spec, state }) => ({
      name: spec.name,
      delete: spec.delete ?? false,
      includeWhenEvaluating: spec.includeWhenEvaluating ?? false,
      state: state(show) as RecordedTarget["state"],
    }));
    if (Buffer.byteLength(JSON.stringify(recorded)) <= STATUS_BYTES) return recorded;
  }
  throw new InputError("The targets hold more objects than a status can record. Select fewer, or use a SweepPolicy.");
}

/** The objects that were recorded for deletion. */
export function doomedObjects(targets: RecordedTarget[] = []): KubeObject[] {
  return targets
    .filter((target) => target.delete)
    .flatMap(({ state }) => {
      const isObject = (state?.metadata as { uid?: string } | undefined)?.uid !== undefined;
      return (isObject ? [state] : (state?.items ?? [])) as KubeObject[];
    });
}
