import { type RunRequest, requestOf } from "@kubesweep/engine";
import type { Clusters } from "@kubesweep/kube";
import { contextsOf, InputError } from "@kubesweep/policy";
import type { Agenda } from "@kubesweep/queue";
import type { Runtime } from "@kubesweep/service";
import type { Change } from "./follow-kind.ts";
import { SharedWatches, type Subscriber } from "./shared-watches.ts";
import { subscribe } from "./subscriptions.ts";

interface Lane {
  request: Omit<RunRequest, "id">;
  name: string;
  subscribers: Subscriber[];
  resolving?: boolean;
  trouble?: string;
}

/** Policies that arrive together share one list of each kind. */
const SETTLE_MS = 100;

/** Keeps the kinds in scope of every policy with `watch: true` watched. */
export class WatchingPolicies {
  readonly #runtime: Runtime;
  readonly #clusters: Clusters;
  readonly #agenda: Agenda;
  readonly #signal: AbortSignal;
  readonly #watches: SharedWatches;
  /** By the policy's UID. */
  readonly #lanes = new Map<string, Lane[]>();
  #settling: NodeJS.Timeout | undefined;

  constructor(runtime: Runtime, clusters: Clusters, agenda: Agenda, signal: AbortSignal) {
    this.#runtime = runtime;
    this.#clusters = clusters;
    this.#agenda = agenda;
    this.#signal = signal;
    this.#watches = new SharedWatches((kind, error) => runtime.warn(`could not watch ${kind}`)(error));
    signal.addEventListener("abort", () => this.#watches.serve([]));
  }

  async update({ uid, object }: Change): Promise<void> {
    const request =
      object &&
      (await requestOf(object, this.#runtime.settings.tenantServiceAccount).catch((error) => {
        // A worker writes why into its status. Throwing would hold up every policy that is listed after this one.
        if (!(error instanceof InputError)) this.#runtime.warn(`could not read ${object.metadata.name}`)(error);
        return undefined;
      }));
    if (request?.policy.watch && !request.policy.suspend) {
      const names = contextsOf(request.policy).map((context) => context ?? "");
      const lanes = names.map((name): Lane => ({ request, name, subscribers: [] }));
      this.#lanes.set(uid, lanes);
      for (const lane of lanes) void this.#resolve(lane);
    } else if (this.#lanes.delete(uid)) {
      this.#serveSoon();
    }
  }

  /** Picks up kinds, rights and clusters that have appeared. No cluster waits for another. */
  refresh(): void {
    for (const lane of [...this.#lanes.values()].flat()) if (!lane.resolving) void this.#resolve(lane);
  }

  async #resolve(lane: Lane): Promise<void> {
    lane.resolving = true;
    try {
      const cluster = await this.#clusters.get(lane.name || undefined);
      const place = { cluster, lane: lane.name, agenda: this.#agenda, ownNamespace: this.#runtime.settings.namespace };
      const { subscribers, gaps } = await subscribe(place, lane.request);
      lane.subscribers = subscribers;
      this.#noteTrouble(lane, gaps[0]?.message);
      this.#serveSoon();
    } catch (error) {
      this.#noteTrouble(lane, (error as Error).message);
    } finally {
      lane.resolving = false;
    }
  }

  #noteTrouble(lane: Lane, error: string | undefined): void {
    if (error !== undefined && error !== lane.trouble)
      this.#runtime.log.warn({ policy: lane.request.policy.name, error }, "could not watch all of a policy's scope");
    lane.trouble = error;
  }

  #serveSoon(): void {
    this.#settling ??= setTimeout(() => {
      this.#settling = undefined;
      if (!this.#signal.aborted)
        this.#watches.serve([...this.#lanes.values()].flat().flatMap((lane) => lane.subscribers));
    }, SETTLE_MS);
  }
}
