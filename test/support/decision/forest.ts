import fc from "fast-check";
import pMap from "p-map";
import type { Json } from "../../testbed/api.ts";
import type { Namespace } from "../../testbed/cluster.ts";
import {
  builder,
  configMap,
  deployment,
  ownerReference,
  persistentVolumeClaim,
  pod,
  secret,
  service,
} from "../objects.ts";
import type { CustomKind } from "./custom-kinds.ts";
import { made } from "./fates.ts";
import { isMountable, mounting } from "./objects.ts";

/** An object of a generated tree. Its owners come before it in that tree, and what it mounts is anywhere in it. */
export interface TreeNode {
  kind: string;
  name: string;
  isSelected: boolean;
  marker?: Json;
  owners: TreeNode[];
  /** Its first owner is its controller. */
  isControlled: boolean;
  mounts: TreeNode[];
}

export type Tree = TreeNode[];

export const CUSTOM_KIND = "Sapling";
/** What controllers make for the generated kinds. */
export const DERIVED_KINDS = ["ReplicaSet", "Endpoints", "EndpointSlice"];

const podTemplate = builder("v1", "PodTemplate", () => ({ template: { spec: pod("").spec } }));

const BUILT_IN: Record<string, (name: string, mounts: Json) => Json> = {
  ConfigMap: (name) => configMap(name),
  Secret: (name) => secret(name),
  PersistentVolumeClaim: (name) => persistentVolumeClaim(name),
  Service: (name) => service(name),
  Pod: (name, mounts) => pod(name, {}, mounts),
  PodTemplate: (name, template) => podTemplate(name, {}, { template }),
  Deployment: (name, template) => deployment(name, {}, { spec: { template } }),
};
export const BUILT_IN_KINDS = Object.keys(BUILT_IN);
const MOUNTING_KINDS = ["Pod", "PodTemplate", "Deployment"];

const MARKERS = [
  { labels: { "kubesweep.dev/keep": "true" } },
  { annotations: { "kubesweep.dev/keep-until": "2999-01-01" } },
  { annotations: { "helm.sh/resource-policy": "keep" } },
];

const chance = (percent: number) => fc.nat(99).map((roll) => roll < percent);

/** The same seed always gives the same forest. */
export function generateForest(seed: number, trees: number, kinds: string[]): Tree[] {
  const node = fc.record({
    kind: fc.constantFrom(...kinds),
    isSelected: chance(60),
    isMarked: chance(12),
    marker: fc.constantFrom(...MARKERS),
    ownerCount: fc.constantFrom(0, 1, 1, 1, 2),
    ownerPicks: fc.tuple(fc.nat(), fc.nat()),
    isControlled: chance(40),
    mountPicks: fc.array(fc.nat(), { minLength: 1, maxLength: 2 }),
  });
  const drawn = fc.sample(fc.array(node, { minLength: 3, maxLength: 7 }), { seed, numRuns: trees, unbiased: true });
  const pick = (from: Tree, picks: number[]) =>
    from.length === 0 ? [] : [...new Set(picks.map((index) => from[index % from.length]))];

  return drawn.map((draws, treeIndex) => {
    const tree: Tree = draws.map(({ kind, isSelected, isMarked, marker, isControlled }, index) => {
      const name = `tree-${treeIndex}-node-${index}`;
      return { kind, name, isSelected, marker: isMarked ? marker : undefined, isControlled, owners: [], mounts: [] };
    });
    const mountable = tree.filter(({ kind }) => isMountable(kind));
    for (const [index, { kind, ownerCount, ownerPicks, mountPicks }] of draws.entries()) {
      tree[index].owners = pick(tree.slice(0, index), ownerPicks.slice(0, ownerCount));
      if (MOUNTING_KINDS.includes(kind)) tree[index].mounts = pick(mountable, mountPicks);
    }
    return tree;
  });
}

/** Creates the forest, with `labels` on the selected objects, and waits for what controllers add to it. */
export async function plant(namespace: Namespace, forest: Tree[], labels: Json, custom?: CustomKind): Promise<void> {
  const plantTree = async (tree: Tree) => {
    const created = new Map<TreeNode, Json>();
    for (const node of tree) {
      const { kind, name, marker, owners, isControlled, isSelected, mounts } = node;
      const volumes = mounting(...mounts.map((mounted) => `${mounted.kind}/${mounted.name}`));
      const metadata = {
        name,
        labels: { ...(isSelected && labels), ...marker?.labels },
        annotations: marker?.annotations,
        ownerReferences: owners.map((owner, index) =>
          ownerReference(created.get(owner), { controller: isControlled && index === 0 }),
        ),
      };
      const object = kind === CUSTOM_KIND ? custom.build(name) : BUILT_IN[kind](name, volumes);
      created.set(node, await namespace.create({ ...object, metadata }));
    }
  };
  await pMap(forest, plantTree, { concurrency: 8 });

  const count = (kind: string) => forest.flat().filter((node) => node.kind === kind).length;
  await made(namespace, "Pod", "workload", count("Deployment"));
  for (const kind of ["Endpoints", "EndpointSlice"]) await made(namespace, kind, "", count("Service"));
}
