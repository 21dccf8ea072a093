import type { Edge, Facts } from "../node.ts";
import { edgeTo } from "./edges.ts";
import { namedReferences } from "./named-references.ts";
import { type Body, drop, type Profile } from "./profile.ts";

const CLAIM = "PersistentVolumeClaim";
const TEMPLATE = /\$\{[^}]*\}/;

/** A quantity of storage, such as `8Gi` or `500M`. */
function bytesOf(quantity = ""): number | undefined {
  const [, amount, prefix, binary] = /^([\d.]+(?:e\d+)?)(?:([kKMGTPE])(i)?)?$/.exec(quantity) ?? [];
  const power = prefix ? "KMGTPE".indexOf(prefix.toUpperCase()) + 1 : 0;
  return amount === undefined ? undefined : Number(amount) * (binary ? 1024 : 1000) ** power;
}

function claimFacts(claim: Body): Facts {
  const { spec, status } = claim;
  return {
    storageBytes: bytesOf(status?.capacity?.storage ?? spec?.resources?.requests?.storage),
    edges: [
      ...namedReferences(claim),
      ...edgeTo("needs", "spec.volumeName", { group: "", kind: "PersistentVolume", name: spec?.volumeName }),
    ],
  };
}

function volumeFacts(volume: Body): Facts {
  const { claimRef, capacity, persistentVolumeReclaimPolicy } = volume.spec ?? {};
  // A released volume still names its claim, and a newer claim may have that name.
  const isBound = claimRef?.name && !["Released", "Failed"].includes(volume.status?.phase);
  const boundTo = isBound ? { group: "", kind: CLAIM, namespace: claimRef.namespace, name: claimRef.name } : undefined;
  const goesWithClaim = boundTo && persistentVolumeReclaimPolicy === "Delete";
  return {
    boundTo,
    storageBytes: bytesOf(capacity?.storage),
    edges: [...namedReferences(volume), ...(goesWithClaim ? edgeTo("ownedBy", "spec.claimRef", boundTo) : [])],
  };
}

/** A parameter may be a template that is filled in for each claim. */
function storageClassFacts({ parameters = {} }: Body): Facts {
  const edges = Object.entries<string>(parameters).flatMap(([key, name]): Edge[] => {
    if (!/secret-?name$/i.test(key)) return [];
    const written = parameters[`${key}space`];
    const namespace = written === undefined || TEMPLATE.test(written) ? undefined : written;
    const literals = name.split(TEMPLATE);
    // That would be every Secret in the cluster. Each volume names the ones that it really uses.
    if (namespace === undefined && literals.join("") === "") return [];
    const pattern = new RegExp(
      `^${literals
        .slice(0, 4)
        .map((text) => text.replace(/\W/g, "\\$&"))
        .join(".*")}${literals.length > 4 ? "" : "$"}`,
    );
    return edgeTo("needs", `parameters.${key}`, {
      group: "",
      kind: "Secret",
      namespace,
      name: literals.length > 1 ? pattern : name,
    });
  });
  return { edges };
}

export const STORAGE: Profile[] = [
  {
    group: "",
    kind: CLAIM,
    fromBody: claimFacts,
    needs: ["PersistentVolume", "StorageClass", "VolumeAttributesClass", CLAIM, "VolumeSnapshot"],
    needsElsewhere: [CLAIM, "VolumeSnapshot"],
    readWhenDeleting: [CLAIM],
    takes: ["PersistentVolume"],
    isVital: true,
    destroys: "its volume's data",
    loses: "its volume's data",
    restoreOrder: "data",
    repair: ({ metadata }) => drop(metadata.annotations, /^pv\.kubernetes\.io\//),
  },
  {
    group: "",
    kind: "PersistentVolume",
    fromBody: volumeFacts,
    needs: ["Secret", "StorageClass"],
    readWhenDeleting: [CLAIM],
    isPartOfOwner: true,
    destroys: "its data",
    loses: "its data",
    restoreOrder: "identities",
    repair: ({ spec }) => drop(spec.claimRef, /^(uid|resourceVersion)$/),
  },
  {
    group: "storage.k8s.io",
    kind: "StorageClass",
    fromBody: storageClassFacts,
    needs: ["Secret"],
    restoreOrder: "identities",
  },
];

/** Makes a claim ask for a new volume, since one that names a volume which is gone would wait for ever. */
export function unbind({ metadata, spec }: Body): void {
  spec.volumeName = undefined;
  drop(metadata.annotations, /^volume\.(beta\.)?kubernetes\.io\/(selected-node|storage-provisioner)$/);
}

export function gibText(bytes: number): string {
  return `${+(bytes / 2 ** 30).toPrecision(3)} GiB`;
}

export function isClaim({ group, kind }: { group: string; kind: string }): boolean {
  return group === "" && kind === CLAIM;
}

export function isVolume({ group, kind }: { group: string; kind: string }): boolean {
  return group === "" && kind === "PersistentVolume";
}
