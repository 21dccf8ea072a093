import {
  getObject,
  grantFor,
  type KubeObject,
  listAll,
  listPages,
  nameSelector,
  type ObjectName,
  type Resource,
} from "@kubesweep/kube";
import pMap from "p-map";
import type { Inquiry, Target } from "../context.ts";
import type { Gap } from "../run/report.ts";
import { forbiddenGap, GapError, gapFrom } from "./gaps.ts";
import { FEW_NAMESPACES } from "./namespaces.ts";

/** A target's objects, a page at a time. */
export async function* listTarget(
  { cluster, signal }: Inquiry,
  target: Target,
  options: { readsBody: boolean; fieldSelector?: string },
): AsyncGenerator<KubeObject[]> {
  for (const name of (target.listByName && target.names) || [undefined]) {
    const pages = listPages(cluster, target.resource, {
      namespace: target.namespace,
      labelSelector: target.selector,
      fieldSelector: [target.fieldSelector, options.fieldSelector, name && nameSelector(name)]
        .filter(Boolean)
        .join(","),
      metadataOnly: !options.readsBody,
      signal,
    });
    for await (const { objects } of pages) yield objects;
  }
}

/** One whole object of a target, as it is now. Undefined if it is gone, or has left the target's field selector. */
export async function readAgain(
  { cluster, signal }: Inquiry,
  { resource, canGet, fieldSelector }: Target,
  { namespace, name }: ObjectName,
): Promise<KubeObject | undefined> {
  if (canGet && !fieldSelector) return getObject(cluster, resource, { namespace, name }, { signal });
  const byName = [fieldSelector, nameSelector(name)].filter(Boolean).join(",");
  const listed = await listAll(cluster, resource, { namespace, fieldSelector: byName, signal });
  return listed.find(({ metadata }) => metadata.name === name);
}

/** A live read for a rule or guard. Undefined only on proof of absence; a GapError if there is no telling. */
export async function lookUp(
  { cluster, signal }: Inquiry,
  resource: Resource,
  name: ObjectName,
  { readsBody = false }: { readsBody?: boolean } = {},
): Promise<KubeObject | undefined> {
  return getObject(cluster, resource, name, { metadataOnly: !readsBody, signal }).catch((error) => {
    throw new GapError(gapFrom(error, resource));
  });
}

export interface Scan {
  resource: Resource;
  /** `[undefined]` is the whole cluster. */
  namespaces: (string | undefined)[];
  readsBody?: boolean;
  /** List across all namespaces where that is permitted, however few were asked for. */
  everywhere?: boolean;
  /** May also be shown objects of other namespaces. */
  visit(object: KubeObject): void;
}

/** Shows a guard every object of a kind in some namespaces. Returns the namespaces that could not be read. */
export async function scan(inquiry: Inquiry, request: Scan): Promise<Map<string | undefined, Gap>> {
  const { cluster, signal, policy } = inquiry;
  const { resource, namespaces, readsBody, everywhere, visit } = request;
  const mayList = async (namespace?: string) => (await grantFor(cluster, "list", resource, namespace)) === true;

  async function read(namespace?: string): Promise<Gap | undefined> {
    try {
      if (!(await mayList(namespace))) return forbiddenGap(cluster, "list", resource, namespace);
      for await (const { objects } of listPages(cluster, resource, { namespace, metadataOnly: !readsBody, signal })) {
        objects.forEach(visit);
      }
      return undefined;
    } catch (error) {
      return gapFrom(error, resource);
    }
  }

  const wide = !policy.confinedTo && (everywhere || namespaces.length > FEW_NAMESPACES) && (await mayList());
  const gaps = await pMap(wide ? [undefined] : namespaces, read, { concurrency: 8 });
  return new Map(
    namespaces.flatMap((namespace, index) => {
      const gap = gaps[wide ? 0 : index];
      return gap ? [[namespace, gap]] : [];
    }),
  );
}
