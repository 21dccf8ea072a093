import { HELM_RECORDS, helmRecordFacts } from "./helm.ts";
import type { Profile } from "./profile.ts";

export const CONFIG_MAP: Profile = {
  group: "",
  kind: "ConfigMap",
  fromMetadata: (object) =>
    object.metadata.name === "kube-root-ca.crt"
      ? { readBy: "every pod, as the cluster's CA", isDerived: true }
      : helmRecordFacts(object),
  records: HELM_RECORDS,
  sweepOrder: "config",
  restoreOrder: "data",
};
