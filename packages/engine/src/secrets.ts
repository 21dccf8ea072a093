import type { KubeObject } from "@kubesweep/kube";
import { MARKER_ANNOTATIONS } from "./guards/keep-marker.ts";
import { EXPIRY_ANNOTATIONS } from "./rules/expired.ts";

const READABLE_ANNOTATIONS = new Set([...MARKER_ANNOTATIONS, ...EXPIRY_ANNOTATIONS]);

/**
 * What may be seen of an object outside an encrypted backup. A Secret loses its values, and its other annotations too,
 * since deploy tools repeat the values there. `withhold` gives what stands in their place: nothing, by default.
 */
export function withoutSecrets(object: KubeObject, withhold: (what: string) => unknown = () => undefined): KubeObject {
  if (object.apiVersion !== "v1" || object.kind !== "Secret") return object;
  const { apiVersion, kind, type, immutable, metadata } = object;
  const { annotations, managedFields: _, ...identity } = metadata;
  const shown = Object.entries(annotations ?? {}).map(([key, value]) => [
    key,
    READABLE_ANNOTATIONS.has(key) ? value : withhold(`the annotation ${key} of a Secret`),
  ]);
  const values = withhold("a Secret's data");
  return defined({
    apiVersion,
    kind,
    type,
    immutable,
    metadata: defined({ ...identity, annotations: annotations && defined(Object.fromEntries(shown)) }),
    data: values,
    stringData: values,
  });
}

function defined<T extends object>(fields: T): T {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as T;
}
