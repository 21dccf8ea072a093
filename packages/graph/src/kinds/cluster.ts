import { itemsOf } from "./edges.ts";
import type { Profile } from "./profile.ts";

const EVENT = { kind: "Event", isSearchedOnlyByName: true, isNoise: true };

export const CLUSTER: Profile[] = [
  {
    group: "",
    kind: "Namespace",
    contains: "namespace",
    destroys: "everything in it",
    loses: "the data on its volumes",
    sweepOrder: "containers",
    restoreOrder: "containers",
    blockers: ({ status }) =>
      itemsOf(status?.conditions).flatMap(({ status, message }) => (status === "True" ? message : [])),
  },
  // OpenShift serves each Namespace under this kind too, where no guard would know it for one.
  { group: "project.openshift.io", kind: "Project", aliasOf: "Namespace" },
  { group: "", kind: "Node", destroys: "its pods", loses: "its pods" },
  { group: "coordination.k8s.io", kind: "Lease", isSearchedOnlyByName: true },
  { group: "scheduling.k8s.io", kind: "PriorityClass", restoreOrder: "identities" },
  { group: "node.k8s.io", kind: "RuntimeClass", restoreOrder: "identities" },
  { group: "", kind: "LimitRange", restoreOrder: "data" },
  { group: "", kind: "ResourceQuota", restoreOrder: "admission" },
  { ...EVENT, group: "" },
  { ...EVENT, group: "events.k8s.io" },
];
