import { HELM_RECORDS, helmRecordFacts } from "./helm.ts";
import type { Profile } from "./profile.ts";

export const CONFIG_MAP: Profile = {
  group: "",
  kind: "ConfigMap",
  fromMetadata: (object) =>
    ["kube-root-ca.crt", "openshift-service-ca.crt"].includes(object.metadata.name)
      ? { readBy: "every pod, as the cluster's CA", isDerived: true }
      : helmRecordFacts(object),
  records: HELM_RECORDS,
  sweepOrder: "config",
  restoreOrder: "data",
};
