import { controllerOf, type KubeObject, NODES, PODS } from "@kubesweep/kube";
import type { Guard } from "../context.ts";
import { lookUp } from "../scope/reads.ts";

type Pod = KubeObject<{ nodeName?: string }, { phase?: string }>;

const LOOK_AGAIN_MS = 5 * 60_000;

/** Forcing frees the pod's name while its containers may still run, and two of it could write one volume. */
export const stateful: Guard = {
  reason: "stateful",
  include: "stateful",
  async keeps(object, context, { force }) {
    if (!force || controllerOf(object)?.kind !== "StatefulSet") return undefined;
    const pod = (object.spec ? object : await lookUp(context, PODS, object.metadata, { readsBody: true })) as
      | Pod
      | undefined;
    const node = pod?.spec?.nodeName;
    if (!node || pod.status?.phase === "Failed" || pod.status?.phase === "Succeeded") return undefined;
    if (!(await lookUp(context, NODES, { name: node }))) return undefined;
    return { message: `a StatefulSet's pod that may still run on Node/${node}`, until: context.now() + LOOK_AGAIN_MS };
  },
};
