import { MARKER_KEYS, redact } from "@kubesweep/graph";
import type { KubeObject } from "@kubesweep/kube";
import { EXPIRY_ANNOTATIONS } from "./rules/expired.ts";

const READABLE_ANNOTATIONS = new Set([...MARKER_KEYS, ...EXPIRY_ANNOTATIONS]);

/** What may be seen of an object outside an encrypted backup. `withhold` gives what stands in place of a Secret's values. */
export function withoutSecrets(object: KubeObject, withhold: (what: string) => unknown = () => undefined): KubeObject {
  return redact(object, READABLE_ANNOTATIONS, withhold);
}
