import type { Clusters } from "@kubesweep/kube";
import { contextsOf, InputError } from "@kubesweep/policy";
import type { Agenda } from "@kubesweep/queue";
import { type RunRequest, requestOf } from "@kubesweep/run";
import type { Runtime } from "@kubesweep/service";
import type { Change } from "./follow-kind.ts";
import { SharedWatches, type Subscriber } from "./shared-watches.ts";
import { subscribe } from "./subscriptions.ts";

/** One policy on one cluster. */
interface Watching {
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
  readonly #watchings = new Map<string, Watching[]>();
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
      const watchings = names.map((name): Watching => ({ request, name, subscribers: [] }));
      this.#watchings.set(uid, watchings);
      for (const watching of watchings) void this.#resolve(watching);
    } else if (this.#watchings.delete(uid)) {
      this.#serveSoon();
    }
  }

  /** Picks up kinds, rights and clusters that have appeared. No cluster waits for another. */
  refresh(): void {
    for (const watching of [...this.#watchings.values()].flat()) if (!watching.resolving) void this.#resolve(watching);
  }

  async #resolve(watching: Watching): Promise<void> {
    watching.resolving = true;
    try {
      const cluster = await this.#clusters.get(watching.name || undefined);
      const place = {
        cluster,
        context: watching.name,
        agenda: this.#agenda,
        ownNamespace: this.#runtime.settings.namespace,
      };
      const { subscribers, gaps } = await subscribe(place, watching.request);
      watching.subscribers = subscribers;
      this.#noteTrouble(watching, gaps[0]?.message);
      this.#serveSoon();
    } catch (error) {
      this.#noteTrouble(watching, (error as Error).message);
    } finally {
      watching.resolving = false;
    }
  }

  #noteTrouble(watching: Watching, error: string | undefined): void {
    if (error !== undefined && error !== watching.trouble)
      this.#runtime.log.warn(
        { policy: watching.request.policy.name, error },
        "could not watch all of a policy's scope",
      );
    watching.trouble = error;
  }

  #serveSoon(): void {
    this.#settling ??= setTimeout(() => {
      this.#settling = undefined;
      if (!this.#signal.aborted)
        this.#watches.serve([...this.#watchings.values()].flat().flatMap((watching) => watching.subscribers));
    }, SETTLE_MS);
  }
}
