import { createHash, randomUUID } from "node:crypto";
import type { Cluster } from "./cluster.ts";
import { hasCode } from "./errors.ts";
import type { KubeObject, ObjectName } from "./object.ts";
import { EVENTS } from "./resources.ts";
import { createObject } from "./verbs.ts";

export interface EventDetails {
  type: "Normal" | "Warning";
  reason: string;
  message: string;
  /** Events about one object with the same key are one Event. */
  key?: string;
}

/** Returns whether the Event is now there. It never throws: an Event that can't be written blocks nothing. */
export async function postEvent(
  cluster: Cluster,
  about: Pick<KubeObject, "apiVersion" | "kind"> & { metadata: ObjectName & { uid: string } },
  details: EventDetails,
): Promise<boolean> {
  const { type, reason, message, key = randomUUID() } = details;
  const { name, namespace, uid } = about.metadata;
  const now = new Date(cluster.now()).toISOString().replace(/\.\d+/, "");
  const id = createHash("sha256").update(`${uid}/${reason}/${key}`).digest("hex").slice(0, 24);
  const event = {
    // Kubernetes keeps Events about cluster-scoped objects in `default`.
    metadata: { name: `kubesweep.${id}`, namespace: namespace ?? "default" },
    involvedObject: { apiVersion: about.apiVersion, kind: about.kind, namespace, name, uid },
    source: { component: "kubesweep" },
    type,
    reason,
    message: message.slice(0, 1024),
    firstTimestamp: now,
    lastTimestamp: now,
    count: 1,
  };
  return createObject(cluster, EVENTS, event).then(
    () => true,
    (error) => hasCode(error, 409),
  );
}
