import { StopError } from "@kubesweep/engine";
import {
  type Cluster,
  type Clusters,
  CONFIG_MAPS,
  createObject,
  getObject,
  hasCode,
  type ObjectName,
  patchObject,
} from "@kubesweep/kube";
import type { Redis } from "ioredis";
import { key } from "./redis.ts";

const FLAG = key("paused");
const CONFIG_MAP = "kubesweep-pause";

/** The switch that stops every worker's deletes. Redis carries it, and a ConfigMap keeps it through a wipe. */
export class Pause {
  readonly #redis: Redis;
  readonly #clusters: Clusters;
  readonly #namespace: string | undefined;

  /** The ConfigMap lives in `namespace`, or else in the kubeconfig context's. */
  constructor(redis: Redis, clusters: Clusters, namespace: string | undefined) {
    this.#redis = redis;
    this.#clusters = clusters;
    this.#namespace = namespace;
  }

  /** Throws if there is no telling, so that nothing is deleted on a guess. */
  async isPaused(): Promise<boolean> {
    const flag = await this.#redis.get(FLAG);
    if (flag !== null) return flag === "true";
    await this.#redis.set(FLAG, String(await this.#recall()), "NX");
    return this.isPaused();
  }

  async pause(): Promise<void> {
    // Redis first: deleting must stop even if the cluster is in trouble. A full Redis takes no write, but drops a key.
    const flagged = await this.#redis.set(FLAG, "true").then(Boolean, () => false);
    await this.#remember(true).catch((error: Error) => {
      throw flagged
        ? new StopError("error", `Paused, but a wipe of Redis would end the pause: ${error.message}`)
        : error;
    });
    if (!flagged) await this.#redis.del(FLAG);
  }

  async resume(): Promise<void> {
    if (await this.#recall()) await this.#remember(false);
    await this.#redis.set(FLAG, "false");
  }

  async #recall(): Promise<boolean> {
    const { cluster, name } = await this.#place();
    const stored = await getObject(cluster, CONFIG_MAPS, name).catch((error) => {
      // An installation that may not read it could not have written it.
      if (!hasCode(error, 403)) throw error;
    });
    return (stored?.data as { paused?: string } | undefined)?.paused === "true";
  }

  async #remember(paused: boolean): Promise<void> {
    const { cluster, name } = await this.#place();
    const content = {
      metadata: { ...name, labels: { "kubesweep.dev/keep": "true" } },
      data: { paused: String(paused) },
    };
    await patchObject(cluster, CONFIG_MAPS, name, content).catch((error) => {
      if (!hasCode(error, 404)) throw error;
      return createObject(cluster, CONFIG_MAPS, content);
    });
  }

  async #place(): Promise<{ cluster: Cluster; name: ObjectName }> {
    const cluster = await this.#clusters.get();
    return { cluster, name: { namespace: this.#namespace ?? cluster.connection.endpoint.namespace, name: CONFIG_MAP } };
  }
}
