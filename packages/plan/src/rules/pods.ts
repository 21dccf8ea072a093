import { controllerOf, type KubeObject } from "@kubesweep/kube";
import { parseDuration } from "@kubesweep/policy";
import type { Garbage, Rule } from "../context.ts";

interface PodStatus {
  phase?: string;
  reason?: string;
  startTime?: string;
  conditions?: { type: string; status: string; lastTransitionTime?: string }[];
  containerStatuses?: { state?: { terminated?: { finishedAt?: string } } }[];
  initContainerStatuses?: PodStatus["containerStatuses"];
}

const NODE_FAULTS = new Set([
  "NodeAffinity",
  "NodeLost",
  "Preempting",
  "Terminated",
  "NodeShutdown",
  "UnexpectedAdmissionError",
]);

/** Pods that will never run again and hold nothing to look at, and pods stuck terminating. */
export const pods: Rule = {
  isSelfEvident: true,
  // Most pods are running, and all that can be wrong with one of those shows in its metadata.
  lists: [
    { fieldSelector: "status.phase=Running", readsBody: false },
    { fieldSelector: "status.phase!=Running", readsBody: true },
  ],
  lifts: ["controlled", "in-use"],
  // What pods are known to own.
  evidence: ["Pod", "PersistentVolumeClaim", "Service", "ConfigMap", "Secret"].map((kind) => ({ group: "", kind })),
  skipsBackup: true,
  judge(pod, { policy }) {
    const { deletionTimestamp, deletionGracePeriodSeconds } = pod.metadata;
    if (!deletionTimestamp) return dead(pod);
    // One that has been forced already waits only for its finalizers.
    return { ...stuck(deletionTimestamp, policy.stuckFor ?? "5m"), force: deletionGracePeriodSeconds !== 0 };
  },
};

/** `deletionTimestamp` is the end of the grace period. */
function stuck(deletionTimestamp: string, stuckFor: string): Garbage {
  const since = Date.parse(deletionTimestamp);
  const message = `terminating for over ${stuckFor} past its grace period`;
  return { is: "garbage", reason: "stuck", message, dueAt: since + parseDuration(stuckFor), since };
}

function dead(pod: KubeObject): Garbage | undefined {
  const status = pod.status as PodStatus | undefined;
  const cause = status && status.phase !== "Running" && causeOfDeath(pod, status);
  return cause ? { is: "garbage", reason: "dead", message: cause, since: finishedAt(pod, status) } : undefined;
}

function causeOfDeath(pod: KubeObject, { phase, reason = "", conditions = [] }: PodStatus): string | undefined {
  if (reason.includes("Evicted") || reason.startsWith("OutOf")) return `${phase}: ${reason}`;
  if (phase !== "Failed" && phase !== "Succeeded") return undefined;
  if (NODE_FAULTS.has(reason)) return `${phase}: ${reason}`;
  if (conditions.some(({ type, status }) => type === "DisruptionTarget" && status === "True"))
    return `${phase}: disrupted`;
  return controllerOf(pod)?.kind === "ReplicaSet" ? `${phase}, and its ReplicaSet never restarts it` : undefined;
}

/** No one field says so: the last thing that happened to the pod. */
function finishedAt(pod: KubeObject, status: PodStatus): number {
  const containers = [...(status.containerStatuses ?? []), ...(status.initContainerStatuses ?? [])];
  const times = [
    pod.metadata.creationTimestamp,
    status.startTime,
    ...containers.map(({ state }) => state?.terminated?.finishedAt),
    ...(status.conditions ?? []).map(({ lastTransitionTime }) => lastTransitionTime),
  ];
  return Math.max(...times.map((time) => Date.parse(time ?? "") || 0));
}
