import { qualifiedKind } from "@kubesweep/kube";
import { type Guard, refOf } from "../context.ts";

export const CRD_KIND = "CustomResourceDefinition.apiextensions.k8s.io";

const TAKES_WITH_IT = new Map([
  ["Namespace", "everything in it"],
  [CRD_KIND, "every object of its kind"],
  ["Node", "its pods"],
  ["PersistentVolume", "its data"],
  ["PersistentVolumeClaim", "its volume's data"],
]);

/** What goes with an object of this kind, which no backup of the object brings back. */
export function lostWith(kind: string): string | undefined {
  return TAKES_WITH_IT.get(kind);
}

/** Deleting one of these takes much more than the object, so only a policy that names the kind may. */
export const protectedKind: Guard = {
  reason: "protected-kind",
  keeps(object, { scope, policy }) {
    const kind = qualifiedKind(refOf(object));
    const lost = lostWith(kind);
    if (lost === undefined || scope.named.includes(kind)) return undefined;
    return {
      message: `deleting it takes ${lost}`,
      liftedBy: policy.kinds ? `--kinds ${object.kind}` : `--kinds '*,${object.kind}'`,
    };
  },
};
