import { CONFIG_MAPS, type KubeObject } from "@kubesweep/kube";
import type { Rule } from "../context.ts";

/**
 * ConfigMaps and Secrets that nothing refers to. Every one in scope is a candidate, and the guard `in-use`, which a
 * policy can't lift for this rule, keeps those that are referred to.
 */
export const unused: Rule = {
  kinds: [CONFIG_MAPS, { group: "", kind: "Secret" }],
  olderThan: "1h",
  judge(object) {
    const reader = implicitReader(object);
    if (reader) return { is: "kept", reason: "in-use", message: `read by ${reader}` };
    return { is: "garbage", reason: "unused", message: "nothing refers to it" };
  },
};

/** These are found by a label or a fixed name, so no object ever refers to them. */
function implicitReader({ kind, metadata: { name, labels, annotations } }: KubeObject): string | undefined {
  if (labels?.owner === "helm") return "Helm, as a release record";
  if (kind === "ConfigMap") return name === "kube-root-ca.crt" ? "every pod, as the cluster's CA" : undefined;
  return annotations?.["kubernetes.io/service-account.name"] && "whoever holds this ServiceAccount token";
}
