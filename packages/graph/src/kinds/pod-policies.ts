import { edgeTo, selectorOf } from "./edges.ts";
import { namedReferences } from "./named-references.ts";
import type { Profile } from "./profile.ts";

function selecting(group: string, kind: string, field: string): Profile {
  return {
    group,
    kind,
    // Before the pods that they protect.
    restoreOrder: "data",
    fromBody: ({ metadata: { namespace }, spec }) => ({
      edges: edgeTo("serves", `spec.${field}`, {
        group: "",
        kind: "Pod",
        namespace,
        selector: selectorOf(spec?.[field]),
      }),
    }),
  };
}

/** These only serve, so they keep nothing alive. */
export const POD_POLICIES: Profile[] = [
  { group: "autoscaling", kind: "HorizontalPodAutoscaler", fromBody: (object) => ({ edges: namedReferences(object) }) },
  selecting("policy", "PodDisruptionBudget", "selector"),
  selecting("networking.k8s.io", "NetworkPolicy", "podSelector"),
];
