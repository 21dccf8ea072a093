import type { Target } from "@kubesweep/engine";
import { type Cluster, type KubeObject, observe, qualifiedKind } from "@kubesweep/kube";

export interface Subscriber {
  /** Stays the same for as long as it wants the same objects and judges them the same way. */
  id: string;
  cluster: Cluster;
  target: Target;
  readsBody: boolean;
  receive(objects: KubeObject[]): Promise<void>;
}

interface Watch {
  subscribers: Subscriber[];
  stop: AbortController;
}

/** One watch for each identity, kind and namespace, however many policies want it. They keep no objects. */
export class SharedWatches {
  readonly #watches = new Map<string, Watch>();
  readonly #onError: (kind: string, error: unknown) => void;

  constructor(onError: (kind: string, error: unknown) => void) {
    this.#onError = onError;
  }

  /** Makes the watches serve exactly these. One that gains a subscriber lists again, to show it what exists. */
  serve(subscribers: Subscriber[]): void {
    const wanted = new Map<string, Subscriber[]>();
    for (const subscriber of subscribers) {
      const { cluster, target } = subscriber;
      const key = JSON.stringify([
        cluster.name,
        cluster.impersonated,
        qualifiedKind(target.resource),
        target.namespace,
      ]);
      wanted.set(key, [...(wanted.get(key) ?? []), subscriber]);
    }
    for (const [key, watch] of this.#watches) {
      const next = wanted.get(key);
      const isKnown = ({ id, cluster, target }: Subscriber): boolean =>
        watch.subscribers.some(
          (old) =>
            old.id === id &&
            old.cluster.connection === cluster.connection &&
            old.target.resource.version === target.resource.version,
        );
      if (next?.every(isKnown)) {
        watch.subscribers = next;
      } else {
        watch.stop.abort();
        this.#watches.delete(key);
      }
    }
    for (const [key, group] of wanted) if (!this.#watches.has(key)) this.#watches.set(key, this.#start(group));
  }

  #start(subscribers: Subscriber[]): Watch {
    const watch: Watch = { subscribers, stop: new AbortController() };
    const { cluster, target } = subscribers[0] as Subscriber;
    const options = {
      namespace: target.namespace,
      labelSelector: subscribers.every((other) => other.target.selector === target.selector)
        ? target.selector
        : undefined,
      metadataOnly: !subscribers.some(({ readsBody }) => readsBody),
      signal: watch.stop.signal,
    };
    void observe(cluster, target.resource, options, {
      async present(objects) {
        for (const { receive } of watch.subscribers) await receive(objects);
      },
      failed: (error) => this.#onError(qualifiedKind(target.resource), error),
    });
    return watch;
  }
}
