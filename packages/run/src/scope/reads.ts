import type { Reader } from "@kubesweep/graph";
import {
  getObject,
  type KubeObject,
  listAll,
  listPages,
  nameSelector,
  type ObjectName,
  type Page,
} from "@kubesweep/kube";
import type { CandidateList } from "../model/scope.ts";

/** A list's objects, a page at a time. */
export async function* pagesOf(
  { cluster, signal }: Reader,
  list: CandidateList,
  options: { readsBody: boolean; fieldSelector?: string },
): AsyncGenerator<Page> {
  for (const name of (list.listByName && list.names) || [undefined]) {
    yield* listPages(cluster, list.resource, {
      namespace: list.namespace,
      labelSelector: list.selector,
      fieldSelector: [list.fieldSelector, options.fieldSelector, name && nameSelector(name)].filter(Boolean).join(","),
      metadataOnly: !options.readsBody,
      signal,
    });
  }
}

/** One whole object of a list, as it is now. Undefined if it is gone, or has left the list's field selector. */
export async function readAgain(
  { cluster, signal }: Reader,
  { resource, canGet, fieldSelector }: CandidateList,
  { namespace, name }: ObjectName,
): Promise<KubeObject | undefined> {
  if (canGet && !fieldSelector) return getObject(cluster, resource, { namespace, name }, { signal });
  const byName = [fieldSelector, nameSelector(name)].filter(Boolean).join(",");
  const listed = await listAll(cluster, resource, { namespace, fieldSelector: byName, signal });
  return listed.find(({ metadata }) => metadata.name === name);
}
