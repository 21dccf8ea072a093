import { type ApiError, type GroupKind, type KubeObject, qualifiedKind } from "@kubesweep/kube";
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

/** Why the server refused a write. Validation and admission may quote the object, so of a Secret's only who and where. */
export function refusalText(kind: GroupKind, { code, message, status }: ApiError): string {
  if (qualifiedKind(kind) !== "Secret") return message.slice(0, 1000);
  const withheld = "(the rest is withheld, since it may quote the Secret)";
  const denial = /^.*?denied (the )?request/.exec(message)?.[0];
  if (denial) return `${denial} ${withheld}`;
  if (code < 400 || code === 403 || code === 404) return message.slice(0, 1000);
  const fields = status?.details?.causes?.flatMap(({ field }) => field ?? []) ?? [];
  return `the server answered HTTP ${code}${fields.length > 0 ? ` about ${fields.join(", ")}` : ""} ${withheld}`;
}

function defined<T extends object>(fields: T): T {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as T;
}
