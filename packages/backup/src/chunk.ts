import type { KubeObject, Resource } from "@kubesweep/kube";

export interface SavedObject {
  object: KubeObject;
  /** Why it was garbage. */
  message: string;
  /** It went with another object. */
  cascaded?: boolean;
}

/** Every chunk says whose it is, because a backup can outlive the record of its run. */
export interface ChunkHead {
  run: { cluster?: { name: string; server: string }; as?: string; requestedBy: string; policy: string };
  savedAt: number;
  /** The `--backup-days` that it was saved under, if that was given. */
  days?: number;
}

export interface ObjectsChunk extends ChunkHead {
  resource: Resource;
  objects: SavedObject[];
}

/** An object that a run deleted. `isCertain` is false for one that it may have, or that needed no backup. */
export type Went = [
  group: string,
  kind: string,
  namespace: string | null,
  name: string,
  uid: string,
  isCertain: boolean,
];

/** The last chunk of a backup, from format 2 on. */
export interface EndChunk extends ChunkHead {
  went: Went[];
}

export type Chunk = ObjectsChunk | EndChunk;
