import type { Reader } from "@kubesweep/graph";
import type { Cluster } from "@kubesweep/kube";
import { type Criteria, criteriaOf } from "@kubesweep/plan";
import type { RunRequest } from "../model/run.ts";
import type { Scope } from "../model/scope.ts";

/** What is known of a run before discovery. Its `cluster` is the identity that chooses and deletes. */
export interface RunSetup extends Criteria, Reader {
  request: Omit<RunRequest, "id">;
  /** What that identity must be allowed to do to a kind, beside listing it. */
  verb: "delete" | "watch" | "list";
}

export interface RunContext extends RunSetup {
  scope: Scope;
}

/** `own` is the cluster as kubesweep's own identity. */
export async function setUp(own: Cluster, request: RunSetup["request"], ownNamespace?: string): Promise<RunSetup> {
  const { policy, recorded, spent, origin } = request;
  const criteria = await criteriaOf(policy, {
    recorded,
    spent,
    ownNamespace,
    visibleIn: policy.confinedTo ?? origin?.namespace,
  });
  return { ...criteria, request, own, cluster: own.as(request.as), verb: "delete" };
}
