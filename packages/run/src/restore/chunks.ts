import type { Backups } from "@kubesweep/backup";
import type { KubeObject, Resource } from "@kubesweep/kube";
import { UnknownRunError } from "../model/errors.ts";

export interface Opened {
  resource: Resource;
  objects: Map<string, KubeObject>;
}

const KEPT = 3;
const KEPT_MS = 5000;

/** A chunk holds many batches, so the latest few stay decoded for a moment. */
export class ChunkCache {
  readonly #backups: Backups;
  readonly #opened = new Map<string, { chunk: Promise<Opened>; timer: NodeJS.Timeout }>();

  constructor(backups: Backups) {
    this.#backups = backups;
  }

  get(runId: string, address: string): Promise<Opened> {
    const key = `${runId}/${address}`;
    const known = this.#opened.get(key);
    if (known?.timer.refresh()) return known.chunk;
    const chunk = this.#open(runId, address);
    chunk.catch(() => this.#opened.delete(key));
    this.#opened.set(key, { chunk, timer: setTimeout(() => this.#opened.delete(key), KEPT_MS).unref() });
    for (const old of [...this.#opened.keys()].slice(0, -KEPT)) this.#opened.delete(old);
    return chunk;
  }

  async #open(runId: string, address: string): Promise<Opened> {
    const chunk = await this.#backups.readAt(runId, address);
    if (!chunk || !("objects" in chunk))
      throw new UnknownRunError(`The backup of run ${runId} was dropped in mid-restore.`);
    return {
      resource: chunk.resource,
      objects: new Map(chunk.objects.map(({ object }) => [object.metadata.uid, object])),
    };
  }
}
