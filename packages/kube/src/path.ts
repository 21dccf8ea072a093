import { ApiError } from "./errors.ts";
import { apiVersionOf, type ObjectName, type Resource } from "./object.ts";

/** A DELETE with an empty name deletes the whole collection, and `..` would climb to the Namespace. */
function segment(name: string): string {
  if (!name || name === "." || name === ".." || name.includes("/")) {
    throw new ApiError(400, `${JSON.stringify(name)} is not a name that Kubernetes can address`);
  }
  return encodeURIComponent(name);
}

/** With no namespace, the collection spans them all. */
export function collectionPath(resource: Resource, namespace?: string): string {
  const root = `${resource.group ? "/apis" : "/api"}/${apiVersionOf(resource)}`;
  const scope = resource.namespaced && namespace !== undefined ? `/namespaces/${segment(namespace)}` : "";
  return `${root}${scope}/${segment(resource.plural)}`;
}

export function objectPath(resource: Resource, { namespace = "", name }: ObjectName): string {
  return `${collectionPath(resource, namespace)}/${segment(name)}`;
}

export function withQuery(path: string, query: Record<string, string | number | boolean | undefined>): string {
  const pairs = Object.entries(query).flatMap(([key, value]) => (value ? [[key, String(value)]] : []));
  return `${path}?${new URLSearchParams(pairs as [string, string][])}`;
}

/** The field selector for one name. RBAC names may hold the characters that its syntax gives a meaning. */
export function nameSelector(name: string): string {
  return `metadata.name=${name.replace(/[\\,=]/g, "\\$&")}`;
}
