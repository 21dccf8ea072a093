import { profileOf } from "@kubesweep/graph";
import { type GroupKind, qualifiedKind } from "@kubesweep/kube";
import type { Context, Guard } from "../context.ts";
import type { Objection } from "../entry.ts";

export function objectionToKind(kind: GroupKind, { scope, policy }: Context): Objection | undefined {
  const { destroys } = profileOf(kind);
  if (destroys === undefined || scope.named.includes(qualifiedKind(kind))) return undefined;
  return {
    message: `deleting it takes ${destroys}`,
    lift: { field: "kinds", values: policy.kinds ? [kind.kind] : ["*", kind.kind] },
  };
}

/** Deleting one of these takes much more than the object, so only a policy that names the kind may. */
export const protectedKind: Guard = { reason: "protected-kind", keeps: objectionToKind };
