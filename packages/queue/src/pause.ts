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
import { StopError } from "@kubesweep/run";
import type { Redis } from "ioredis";
import { key, LUA_EVEN_IF_FULL, script } from "./redis.ts";

const FLAG = key("paused");
const CONFIG_MAP = "kubesweep-pause";

/** Arguments: the value, and optionally the one that it may replace, which is empty for none. */
const setFlag = script<null>(`${LUA_EVEN_IF_FULL}
if not ARGV[2] or (redis.call("GET", KEYS[1]) or "") == ARGV[2] then redis.call("SET", KEYS[1], ARGV[1]) end`);

/** The switch that stops every worker's deletes. Redis carries it, and a ConfigMap keeps it through a wipe. */
export class Pause {
  readonly #redis: Redis;
  readonly #clusters: Clusters;
  readonly #namespace: string | undefined;
  /** A Redis that has restarted may hold the flag as it was before a pause. */
  #mayBeStale = true;

  /** The ConfigMap lives in `namespace`, or else in the kubeconfig context's. */
  constructor(redis: Redis, clusters: Clusters, namespace: string | undefined) {
    this.#redis = redis;
    this.#clusters = clusters;
    this.#namespace = namespace;
    redis.on("ready", () => {
      this.#mayBeStale = true;
      this.isPaused().catch(() => undefined);
    });
  }

  /** Throws if there is no telling, so that nothing is deleted on a guess. */
  async isPaused(): Promise<boolean> {
    const flag = await this.#redis.get(FLAG);
    if (flag === "true" || (flag === "false" && !this.#mayBeStale)) return flag === "true";
    await setFlag(this.#redis, [FLAG], [String(await this.#recall()), flag ?? ""]);
    this.#mayBeStale = false;
    return this.isPaused();
  }

  async pause(): Promise<void> {
    // Redis first: deleting must stop even if the cluster is in trouble.
    const flagged = await setFlag(this.#redis, [FLAG], ["true"]).then(
      () => true,
      () => false,
    );
    await this.#remember(true).catch((error: Error) => {
      throw flagged
        ? new StopError("error", `Paused, but a wipe of Redis would end the pause: ${error.message}`)
        : error;
    });
    // Again, in case Redis was away or has been wiped since.
    await setFlag(this.#redis, [FLAG], ["true"]).catch(() => {
      throw new StopError("unreachable", "The service can't reach its Redis. The pause holds from when that is back.");
    });
  }

  async resume(): Promise<void> {
    if (await this.#recall()) await this.#remember(false);
    await setFlag(this.#redis, [FLAG], ["false"]);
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
