import { ApiError, type KubeObject, listAll, loadCatalog, resourceOf } from "@kubesweep/kube";
import { wholeNodeOf } from "../describe.ts";
import { Graph } from "../graph.ts";
import { isCustom } from "../kinds/custom.ts";
import { profileOf } from "../kinds/index.ts";
import type { Node } from "../node.ts";
import type { Address } from "../ref.ts";
import { readByName } from "./by-name.ts";
import { permitted, type Reader } from "./reader.ts";

/** An object, and then every object whose delete could take it: its owners at any depth, its Namespace, its CRD. */
export async function readLineage(reader: Reader, object: KubeObject): Promise<KubeObject[]> {
  const catalog = await loadCatalog(reader.own);
  const deployers = await Promise.all(
    catalog.resources
      .filter((resource) => profileOf(resource).isDeployer)
      .map(async (resource) => {
        const cluster = await permitted(reader, "list", resource);
        return cluster ? listAll(cluster, resource).catch(unlessRefused) : [];
      }),
  );
  const deployerNodes = deployers.flat().map(wholeNodeOf);

  function ownersOf(node: Node): Address[] {
    const { namespace, owners = [], edges = [] } = node;
    const resource = resourceOf(catalog, node);
    const graph = new Graph([node, ...deployerNodes.filter(({ uid }) => uid !== node.uid)]);
    return [
      ...owners.map((owner) => ({
        ...owner,
        namespace: resourceOf(catalog, owner)?.namespaced ? namespace : undefined,
      })),
      ...edges.flatMap(({ type, to }) => (type === "ownedBy" || type === "containedIn" ? (to as Address) : [])),
      ...graph.ownersOf(node).map(({ owner }) => owner),
      ...(namespace ? [{ group: "", kind: "Namespace", name: namespace }] : []),
      ...(resource && isCustom(resource)
        ? [
            {
              group: "apiextensions.k8s.io",
              kind: "CustomResourceDefinition",
              name: `${resource.plural}.${resource.group}`,
            },
          ]
        : []),
    ];
  }

  const lineage = new Map([[object.metadata.uid, object]]);
  const asked = new Set<string>();
  for (const member of lineage.values()) {
    const unasked = ownersOf({ ...wholeNodeOf(member), labels: member.metadata.labels }).filter(
      ({ group, kind, namespace, name }) => {
        const key = [group, kind, namespace, name].join("/");
        return !asked.has(key) && asked.add(key);
      },
    );
    const answers = await Promise.all(unasked.map((address) => readByName(reader, { ...address, readsBody: true })));
    for (const { object: owner } of answers)
      if (owner && !lineage.has(owner.metadata.uid)) lineage.set(owner.metadata.uid, owner);
  }
  return [...lineage.values()];
}

function unlessRefused(error: unknown): never[] {
  if (error instanceof ApiError) return [];
  throw error;
}
