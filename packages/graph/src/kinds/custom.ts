import { itemsOf } from "./edges.ts";
import { namedReferences } from "./named-references.ts";
import type { Body, Profile } from "./profile.ts";

const BUILT_IN =
  /^[^.]*$|^(admissionregistration|apiextensions|apiregistration|certificates|coordination|discovery|events|(flowcontrol|internal)\.apiserver|networking|node|rbac\.authorization|resource|scheduling|storage|storagemigration)\.k8s\.io$/;

export function isCustom({ group }: { group: string }): boolean {
  return !BUILT_IN.test(group);
}

/** As Tekton's runs say it, or as Argo's do. A phase alone is not enough: a database may be `Failed` and still alive. */
function isFinished({ status }: Body): boolean {
  const hasVerdict = itemsOf(status?.conditions).some(
    ({ type, status }) => type === "Succeeded" && ["True", "False"].includes(status),
  );
  return hasVerdict || (["Succeeded", "Failed", "Error"].includes(status?.phase) && Boolean(status.finishedAt));
}

/** They name what is to be deleted, which is no use of it. */
export const OUR_KINDS: Profile[] = [
  { group: "kubesweep.dev", kind: "SweepPolicy" },
  { group: "kubesweep.dev", kind: "ClusterSweepPolicy" },
  { group: "cleaner.vtex.io", kind: "ConditionalTTL" },
];

/** For a kind that has no file of its own. */
export const ANY_CUSTOM_KIND: Omit<Profile, "group" | "kind"> = {
  fromBody: (object) => ({ edges: namedReferences(object), isFinished: isFinished(object) }),
  needs: ["*"],
};
