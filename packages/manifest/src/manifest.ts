import type { Wanted } from "@kubesweep/policy";
import { errorAt, type InputError, isDnsName } from "@kubesweep/policy/syntax";
import { readTexts } from "./reader/files.ts";
import { whyNotAnObject } from "./reader/not-an-object.ts";
import { eachDocument } from "./reader/parse.ts";
import { UNRENDERED } from "./reader/syntax-error.ts";

type Fields = Record<string, unknown>;
type Fault = (problem: string) => InputError;

const API_VERSION = /^(?:v\d\w*|([a-z0-9.-]+)\/[a-z0-9-]+)$/;

/**
 * Reduces files, folders and `-` to the objects that they name. Whatever is not wanted may be deleted, so a document
 * that can't be understood is an error, never passed over. An empty result is for the caller to judge.
 */
export async function readManifest(paths: string[]): Promise<Wanted[]> {
  const files: Wanted[][] = [];
  for await (const { text, source } of readTexts(paths)) {
    const documents: Wanted[][] = [];
    for (const document of eachDocument(text, source, "last-wins")) {
      const cause = isMapping(document.value) && whyNotAnObject(document.value, source);
      if (cause) throw errorAt(document, cause);
      documents.push(wantedBy(document.value, {}, (problem) => errorAt(document, problem)));
    }
    // Each name is a slice that would keep the whole file's text alive.
    files.push(structuredClone(documents.flat()));
  }
  return files.flat();
}

function wantedBy(value: unknown, implied: { apiVersion?: string; kind?: string }, fault: Fault): Wanted[] {
  if (!isMapping(value)) {
    const found = Array.isArray(value) ? "a bare list; separate objects with ---, or use kind: List" : "a plain value";
    throw fault(`expected an object with apiVersion, kind and metadata, found ${found}`);
  }
  const apiVersion = text(value, "apiVersion", fault) ?? implied.apiVersion;
  const kind = text(value, "kind", fault) ?? implied.kind;
  if (!apiVersion || !kind) {
    throw fault(
      `${apiVersion ? "kind" : "apiVersion"} is missing; add it, or leave this file out if it is no manifest`,
    );
  }
  const [valid, group = ""] = API_VERSION.exec(apiVersion) ?? [];
  if (!valid) throw fault("apiVersion must be v1 or GROUP/VERSION in lower case, as in apps/v1");
  if (!/^[\w-]+$/.test(kind)) throw fault("kind must be one word of ASCII letters and digits, as in ConfigMap");
  const metadata = field(value, "metadata", fault) ?? {};
  if (!isMapping(metadata)) throw fault("metadata must be a mapping with a name; check its indentation");
  const name = text(metadata, "name", fault);

  const items = kind.endsWith("List") ? itemsOf(value, kind !== "List" && name !== undefined, fault) : undefined;
  if (items) {
    const itemType = kind === "List" ? {} : { apiVersion, kind: kind.slice(0, -"List".length) };
    return items.flatMap((item, index) =>
      item === null ? [] : wantedBy(item, itemType, (problem) => fault(`item ${index + 1}: ${problem}`)),
    );
  }
  const generateName = name === undefined ? text(metadata, "generateName", fault) : undefined;
  if (name === undefined && generateName === undefined) {
    throw fault(`${kind === "List" ? "items" : "metadata.name"} is missing; add it, or check its indentation`);
  }
  const namespace = text(metadata, "namespace", fault);
  const named = name === undefined ? { generateName } : { name };
  if (namespace === undefined) return [{ group, kind, ...named }];
  if (!isDnsName(namespace)) throw fault("namespace must be lower-case letters, digits and '-'");
  return [{ group, kind, namespace, ...named }];
}

/** A custom kind such as AllowList has a name, and if it has `items` they are not Kubernetes objects. */
function itemsOf(list: Fields, mayBeCustom: boolean, fault: Fault): unknown[] | undefined {
  if (mayBeCustom) {
    const { items } = list;
    return Array.isArray(items) && items.some((item) => isMapping(item) && item.metadata) ? items : undefined;
  }
  const items = field(list, "items", fault);
  if (items === null) return [];
  if (items === undefined || Array.isArray(items)) return items;
  throw fault("items must be a list; put - before each object");
}

/** An empty value counts as none, as it does for the API server. */
function text(fields: Fields, key: string, fault: Fault): string | undefined {
  const value = field(fields, key, fault) ?? "";
  if (typeof value === "object") throw fault(`${key} must be text; check its indentation`);
  if (typeof value !== "string") throw fault(`YAML reads this ${key} as a ${typeof value}; quote it`);
  if (value.includes("{{")) throw fault(UNRENDERED);
  if (/\$[{(]/.test(value)) throw fault(`${key} holds a variable; substitute it first`);
  return value || undefined;
}

function field(fields: Fields, key: string, fault: Fault): unknown {
  if (Object.hasOwn(fields, key)) return fields[key];
  const miscased = Object.keys(fields).find((other) => other.toLowerCase() === key.toLowerCase());
  if (miscased) throw fault(`write ${key}, not ${miscased}: keys are case-sensitive`);
  return undefined;
}

function isMapping(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
