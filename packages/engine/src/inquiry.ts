import type { Cluster } from "@kubesweep/kube";
import { compileWhere } from "@kubesweep/policy";
import type { Inquiry, RunContext } from "./context.ts";
import { ruleOf } from "./rules/index.ts";
import type { RunRequest } from "./run/run.ts";
import { resolveScope } from "./scope/resolve.ts";
import { WantedSet } from "./scope/wanted.ts";

/** `base` is the cluster as kubesweep's own identity. */
export async function openInquiry(base: Cluster, request: RunRequest, ownNamespace?: string): Promise<Inquiry> {
  const { policy } = request;
  return {
    request,
    policy,
    rule: ruleOf(request),
    cluster: base.as(request.as),
    wanted: new WantedSet(policy.wanted),
    where: policy.where === undefined ? undefined : await compileWhere(policy.where),
    ownNamespace,
    verb: "delete",
    now: () => base.now(),
  };
}

/** For a watcher: judges objects exactly as a run of this request would, but needs no right to delete them. */
export async function openWatchContext(base: Cluster, request: RunRequest, ownNamespace?: string): Promise<RunContext> {
  const inquiry: Inquiry = { ...(await openInquiry(base, request, ownNamespace)), verb: "watch" };
  return { ...inquiry, scope: await resolveScope(inquiry) };
}
