import { type Node, refText } from "@kubesweep/graph";
import type { GraphGuard } from "../../context.ts";
import { coversNamespace } from "../../namespaces.ts";
import { liveWanted } from "./live-wanted.ts";

/** What the manifest most likely means, though it spells it otherwise. */
export const wantedElsewhere: GraphGuard = {
  reason: "wanted",
  *keeps(plan, context) {
    const { wanted, policy } = context;
    if (wanted.all.length === 0) return;
    const { nodes } = liveWanted(plan, context);
    const uids = new Set(nodes.map(({ uid }) => uid));
    const byVersion = new Map(nodes.map((node) => [node.resourceVersion, node]));
    const byName = new Map(nodes.map((node) => [`${node.group}/${refText(node)}`, node]));
    const searchesDefault = coversNamespace(policy, "default");
    for (const node of plan.planned) {
      // Old manifests name groups that are gone. So a namesake goes only when the wanted one lives and is another object.
      const namesakes = wanted.namesakes(node).map(({ group }) => byName.get(`${group}/${refText(node)}`));
      if (
        uids.has(node.uid) ||
        isSameWrite(node, byVersion.get(node.resourceVersion)) ||
        namesakes.some((other) => !other || isFront(node, other))
      ) {
        yield [node, { message: "in the manifest under another API group" }];
      } else if (!searchesDefault && wanted.matching({ ...node, namespace: "default" }).length > 0) {
        yield [node, { message: "in the manifest under the namespace default, as `helm template` without -n puts it" }];
      }
    }
  },
};

/** An API server may serve what another group stores, under a UID of its own. Each write has one resourceVersion. */
function isSameWrite(node: Node, other: Node | undefined): boolean {
  return other !== undefined && other.group !== node.group && other.namespace === node.namespace;
}

/** The same, when a write fell between the two lists: `crd.example.org` stores what `example.org` serves. */
function isFront(node: Node, other: Node): boolean {
  return (
    node.createdAt === other.createdAt && (node.group === `crd.${other.group}` || other.group === `crd.${node.group}`)
  );
}
