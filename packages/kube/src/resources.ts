import type { Resource } from "./object.ts";

function core(kind: string, plural: string, namespaced: boolean): Resource {
  return { group: "", version: "v1", kind, plural, namespaced };
}

export const CONFIG_MAPS = core("ConfigMap", "configmaps", true);
export const EVENTS = core("Event", "events", true);
export const NAMESPACES = core("Namespace", "namespaces", false);
export const SECRETS = core("Secret", "secrets", true);
