import { type ApiError, type GroupKind, type KubeObject, qualifiedKind } from "@kubesweep/kube";
import { edgeTo } from "./edges.ts";
import { HELM_RECORDS, helmRecordFacts } from "./helm.ts";
import { drop, type Profile, type Subset } from "./profile.ts";

const TOKEN = "kubernetes.io/service-account-token";
const ACCOUNT = "kubernetes.io/service-account.name";

/** A list of metadata lacks a Secret's type, but a field selector can test it. */
const TOKENS: Subset = {
  name: "tokens",
  fieldSelector: `type=${TOKEN}`,
  readsBody: false,
  facts: ({ metadata: { namespace, annotations } }) => ({
    edges: edgeTo("ownedBy", ACCOUNT, { group: "", kind: "ServiceAccount", namespace, name: annotations?.[ACCOUNT] }),
  }),
};

export const SECRET: Profile = {
  group: "",
  kind: "Secret",
  fromMetadata: (object) =>
    object.metadata.annotations?.[ACCOUNT]
      ? { readBy: "whoever holds this ServiceAccount token" }
      : helmRecordFacts(object),
  fromBody: (secret) => (secret.type === TOKEN ? TOKENS.facts(secret) : {}),
  subsetsWhenDeleting: { ServiceAccount: TOKENS },
  records: HELM_RECORDS,
  sweepOrder: "config",
  restoreOrder: "data",
  repair(secret) {
    if (secret.type !== TOKEN) return;
    secret.data = undefined;
    drop(secret.metadata.annotations, /^kubernetes\.io\/service-account\.uid$/);
  },
};

/**
 * A Secret without its values, and without the annotations that are not `readable`, since deploy tools repeat the
 * values there. `withhold` gives what stands in their place. Any other object is returned as it is.
 */
export function redact(object: KubeObject, readable: Set<string>, withhold: (what: string) => unknown): KubeObject {
  if (object.apiVersion !== "v1" || object.kind !== "Secret") return object;
  const { apiVersion, kind, type, immutable, metadata } = object;
  const { annotations, managedFields: _, ...identity } = metadata;
  const shown = Object.entries(annotations ?? {}).map(([key, value]) => [
    key,
    readable.has(key) ? value : withhold(`the annotation ${key} of a Secret`),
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
