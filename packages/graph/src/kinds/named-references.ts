import type { KubeObject } from "@kubesweep/kube";
import type { Edge } from "../node.ts";
import { placeIn } from "./edges.ts";

// Kubernetes and nearly every operator name a field, flag or variable after what it holds. So one walk finds the
// references of a pod spec, an Ingress and a custom resource that we have never seen.

type Fields = Record<string, unknown>;

/** Tested against a name in lower case, without its prefix and punctuation. */
const KINDS_BY_NAME: [RegExp, string][] = [
  [/(secret|credential)s?(key(?=ref|sel)|to(?=ref))?(ref(erence)?|name|selector)?s?$/, "Secret"],
  [/certificaterefs?$|sslcertificate$/, "Secret"],
  [/configmaps?(key(?=ref|sel))?(ref(erence)?|name|selector)?s?$/, "ConfigMap"],
  [/serviceaccount(ref|name)?$/, "ServiceAccount"],
  [/resourceclaimname$/, "ResourceClaim"],
  [/resourceclaimtemplatename$/, "ResourceClaimTemplate"],
  [/claimname$|(persistentvolumeclaim|existingclaim|pvc)(ref|name)?$/, "PersistentVolumeClaim"],
  [/service(ref|name)?s?$/, "Service"],
];

/** Labels and selectors hold names only by accident, and a status or a scanner's results only report. */
const SKIPPED = new Set(["labels", "selector", "matchLabels", "nodeSelector"]);
const SKIPPED_AT_THE_TOP = new Set(["status", "scope", "results"]);
const TYPED_REFERENCE = /(ref|reference|from|source)s?$/i;
/** These point from a helper to what it helps. */
const SERVING = /([tT]arget|^parent|^claim|^owner|^node|^backend)Ref(erence)?s?$/;
const BACKEND = /backend/i;
const COMMAND_LINE = /(args|arguments|command|flags)$/i;
const FLAG = /(?:^|\s)--?([\w.-]{1,100})(?:=|\s+(?!-))["']?([^\s"']+)/g;
const DEEPEST = 100;
const NAMES_REMEMBERED = 10_000;

const kindsByName = new Map<string, string | undefined>();

function kindNamedBy(name: string): string | undefined {
  if (kindsByName.has(name)) return kindsByName.get(name);
  const plain = name
    .slice(name.lastIndexOf("/") + 1)
    .slice(-100)
    .toLowerCase()
    .replace(/[^a-z]/g, "");
  const [, first = "", rest] = /^([a-z])(\w*Class(?=Name$)|\w+(?=Refs?$))/.exec(name) ?? [];
  const kind = KINDS_BY_NAME.find(([pattern]) => pattern.test(plain))?.[1] ?? (rest && first.toUpperCase() + rest);
  if (kindsByName.size < NAMES_REMEMBERED) kindsByName.set(name, kind);
  return kind;
}

/** What an object's fields, flags, variables and annotations name. `within` stands in for its body, if given. */
export function namedReferences(object: KubeObject, within: Fields = object): Edge[] {
  const edges: Edge[] = [];
  const own = object.metadata.namespace;
  const path: string[] = [];

  function add(kind: string, names: string, namespace: unknown, via?: string): void {
    const serves = SERVING.test(path.at(-1) ?? "") || (kind === "Service" && path.some((key) => BACKEND.test(key)));
    const type = serves && kind !== "Secret" && kind !== "ConfigMap" ? "serves" : "needs";
    for (const text of names.split(",")) {
      const place = placeIn(text, typeof namespace === "string" && namespace ? namespace : own);
      if (place) edges.push({ type, field: via ?? path.join("."), to: { kind, ...place } });
    }
  }

  /** Tracing and monitoring call a program a service, so that word counts only in a field or a flag. */
  function addLoose(name: string, value: string, namespace: unknown, via?: string): void {
    const kind = kindNamedBy(name);
    if (kind && kind !== "Service") add(kind, value, namespace, via);
  }

  function visitMapping(key: string, fields: Fields): void {
    const { kind, name, namespace, value } = fields;
    if (typeof name === "string") {
      const named = kindNamedBy(key);
      const isTyped =
        typeof kind === "string" && (named || TYPED_REFERENCE.test(key) || kind === "Secret" || kind === "ConfigMap");
      // A `kind` beside the name may be spelt in an operator's own way, so the field's name counts too.
      if (isTyped || named) for (const each of new Set([isTyped && kind, named])) each && add(each, name, namespace);
      else if (typeof value === "string") addLoose(name, value, undefined, `${path.join(".")} ${name}`);
      // The shape of Kubernetes' key selectors, which operators put under names such as `password`.
      else if (typeof fields.key === "string")
        for (const config of ["Secret", "ConfigMap"]) add(config, name, namespace);
    }
    visitFields(fields);
  }

  function visitFields(fields: Fields): void {
    if (path.length > DEEPEST) return;
    for (const key in fields) {
      const value = fields[key];
      if (
        SKIPPED.has(key) ||
        (path.length === 0 && SKIPPED_AT_THE_TOP.has(key)) ||
        (typeof value !== "string" && typeof value !== "object") ||
        value === null
      )
        continue;
      path.push(key);
      if (key === "metadata") visitAnnotations((value as Fields).annotations);
      else if (Array.isArray(value)) visitList(key, value, fields);
      else visit(key, value, fields);
      path.pop();
    }
  }

  function visitAnnotations(annotations: unknown): void {
    if (typeof annotations !== "object" || annotations === null) return;
    for (const [key, value] of Object.entries(annotations)) {
      if (typeof value === "string") addLoose(key, value, namespaceBeside(key, annotations as Fields), key);
    }
  }

  function visitList(key: string, items: unknown[], holder: Fields): void {
    if (COMMAND_LINE.test(key)) {
      const line = items.filter((item) => typeof item === "string").join(" ");
      for (const [, flag = "", value = ""] of line.matchAll(FLAG)) {
        const kind = kindNamedBy(flag);
        if (kind) add(kind, value, undefined, `--${flag}`);
      }
    }
    for (const item of items) visit(key, item, holder);
  }

  function visit(key: string, value: unknown, holder: Fields): void {
    if (typeof value === "object" && value !== null) {
      if (!Array.isArray(value)) visitMapping(key, value as Fields);
      return;
    }
    const kind = typeof value === "string" && kindNamedBy(key);
    if (!kind) return;
    // A plain `namespace` beside it may be the object's, or may be about something else.
    const paired = namespaceBeside(key, holder);
    for (const namespace of new Set([paired, paired ?? holder.namespace])) add(kind, value, namespace);
  }

  visitFields(within);
  return edges;
}

/** `secretNamespace` beside `secretName`. */
function namespaceBeside(key: string, holder: Fields): unknown {
  return holder[/name$/i.test(key) ? `${key}space` : `${key}Namespace`];
}
