import { RemoteRuns } from "@kubesweep/api/client";
import { type FollowOptions, follow, type Report, type Runs, type SubmitOptions } from "@kubesweep/engine";
import type { PolicyInput } from "@kubesweep/policy";
import { type LocalSettings, openLocal, whoAmI } from "./local.ts";

export type { Explanation, Report, Restoration, Runs } from "@kubesweep/engine";
export { InputError, type PolicyInput as Policy } from "@kubesweep/policy";

export type ConnectOptions = LocalSettings | { remote: string; token?: string };

export type RunOptions = FollowOptions & SubmitOptions;

/** A policy that names clusters has a report for each. */
export type ReportOf<P> = P extends { clusters: string[] } | { spec: { clusters: string[] } } ? Report[] : Report;

export interface Kubesweep extends Runs {
  /** Submits a policy and waits until its run has ended or is held. A run that fails is a report, not an error. */
  run<P extends PolicyInput>(policy: P, options?: RunOptions): Promise<ReportOf<P>>;
}

/** Runs in this process, or on the service at `remote`. Keep it: it holds the connections and what was discovered. */
export function connect(options: ConnectOptions = {}): Kubesweep {
  const runs: Runs =
    "remote" in options
      ? new RemoteRuns(options.remote, options.token ?? process.env.KUBESWEEP_TOKEN)
      : openLocal(options).runs;
  const requestedBy = whoAmI();
  const submit: Runs["submit"] = (policy, given) => runs.submit(policy, { requestedBy, ...given });
  return {
    submit,
    get: (id, query) => runs.get(id, query),
    list: (query) => runs.list(query),
    approve: (id) => runs.approve(id),
    cancel: (id) => runs.cancel(id),
    restore: (id, given) => runs.restore(id, given),
    explain: (question) => runs.explain(question),
    close: () => runs.close(),
    async run<P extends PolicyInput>(policy: P, given: RunOptions = {}) {
      given.signal?.throwIfAborted();
      const { ids } = await submit(policy, given);
      const reports = await Promise.all(ids.map((id) => follow(runs, id, given).then(() => runs.get(id))));
      const input: PolicyInput = policy;
      return (("spec" in input ? input.spec : input).clusters ? reports : reports[0]) as ReportOf<P>;
    },
  };
}
