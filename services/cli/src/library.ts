import type { PolicyInput } from "@kubesweep/policy";
import { type FollowOptions, follow, type Report, type Runs, type SubmitOptions } from "@kubesweep/run";
import { openLocal, whoAmI } from "./local.ts";
import type { LocalSettings } from "./local-settings.ts";

export { InputError, type PolicyInput as Policy } from "@kubesweep/policy";
export type { Explanation, Report, Restoration, Runs } from "@kubesweep/run";

/** `token` is KUBESWEEP_TOKEN by default. */
export type ConnectOptions = LocalSettings | { remote: string; token?: string };

export type RunOptions = FollowOptions & SubmitOptions;

type WithClusters = { clusters: string[] } | { spec: { clusters: string[] } };

export interface Kubesweep extends Runs {
  /** A policy that names `clusters` has a report for each. */
  run(policy: PolicyInput & WithClusters, options?: RunOptions): Promise<Report[]>;
  /** Submits a policy and waits until its run has ended or is held. A run that fails is a report, not an error. */
  run(policy: PolicyInput, options?: RunOptions): Promise<Report>;
}

/** Runs in this process, or on the service at `remote`. Keep it: it holds the connections and what was discovered. */
export function connect(options: ConnectOptions = {}): Kubesweep {
  const requestedBy = whoAmI();
  let opened: Promise<Runs> | undefined;
  let isClosed = false;

  async function runs(): Promise<Runs> {
    if (isClosed) throw new Error("This kubesweep connection is closed. Call connect() again.");
    opened ??= open(options);
    return opened;
  }

  function signed<Options extends { requestedBy?: string }>(given?: Options): Partial<Options> {
    return { ...given, requestedBy: given?.requestedBy ?? requestedBy } as Options;
  }

  const submit: Runs["submit"] = async (policy, given) => (await runs()).submit(policy, signed(given));

  async function run(policy: PolicyInput, given: RunOptions = {}): Promise<Report | Report[]> {
    given.signal?.throwIfAborted();
    const runner = await runs();
    const { ids } = await submit(policy, given);
    const reports = await Promise.all(ids.map((id) => follow(runner, id, given).then(() => runner.get(id))));
    return ("spec" in policy ? policy.spec : policy).clusters ? reports : (reports[0] as Report);
  }

  return {
    submit,
    run: run as Kubesweep["run"],
    get: async (id, query) => (await runs()).get(id, query),
    list: async (query) => (await runs()).list(query),
    approve: async (id) => (await runs()).approve(id),
    cancel: async (id) => (await runs()).cancel(id),
    startRestore: async (id, given) => (await runs()).startRestore(id, signed(given)),
    restore: async (id, given) => (await runs()).restore(id, signed(given)),
    explain: async (question) => (await runs()).explain(question),
    async close() {
      isClosed = true;
      await (await opened?.catch(() => undefined))?.close();
    },
  };
}

/** The HTTP client is loaded on demand: undici makes itself the dispatcher of the whole process's `fetch`. */
async function open(options: ConnectOptions): Promise<Runs> {
  // A `remote` that is undefined by mistake must not fall back to the kubeconfig's cluster.
  if (!("remote" in options)) return (await openLocal(options)).runs;
  const { RemoteRuns } = await import("@kubesweep/api/client");
  return new RemoteRuns(options.remote, options.token ?? process.env.KUBESWEEP_TOKEN);
}
