import { type Cluster, type KubeObject, observe, qualifiedKind } from "@kubesweep/kube";
import type { CandidateList } from "@kubesweep/run";

export interface Subscriber {
  /** Stays the same for as long as it wants the same objects and judges them the same way. */
  id: string;
  cluster: Cluster;
  list: CandidateList;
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
      const { cluster, list } = subscriber;
      const key = JSON.stringify([cluster.name, cluster.impersonated, qualifiedKind(list.resource), list.namespace]);
      wanted.set(key, [...(wanted.get(key) ?? []), subscriber]);
    }
    for (const [key, watch] of this.#watches) {
      const next = wanted.get(key);
      const isKnown = ({ id, cluster, list }: Subscriber): boolean =>
        watch.subscribers.some(
          (old) =>
            old.id === id &&
            old.cluster.connection === cluster.connection &&
            old.list.resource.version === list.resource.version,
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
    const { cluster, list } = subscribers[0] as Subscriber;
    const options = {
      namespace: list.namespace,
      labelSelector: subscribers.every((other) => other.list.selector === list.selector) ? list.selector : undefined,
      metadataOnly: !subscribers.some(({ readsBody }) => readsBody),
      signal: watch.stop.signal,
    };
    void observe(cluster, list.resource, options, {
      async present(objects) {
        for (const { receive } of watch.subscribers) await receive(objects);
      },
      failed: (error) => this.#onError(qualifiedKind(list.resource), error),
    });
    return watch;
  }
}
