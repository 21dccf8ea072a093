import { controllerOf, findResource, groupOf, type OwnerReference, SERVICES, sameKind } from "@kubesweep/kube";
import type { Guard, Inquiry } from "../context.ts";
import { GapError } from "../scope/gaps.ts";
import { lookUp } from "../scope/reads.ts";

/** Controllers copy labels and annotations to their children, so those prove nothing about a child. */
export const controlled: Guard = {
  reason: "controlled",
  include: "controlled",
  async keeps(object, context) {
    const { owner } = context.scope;
    const { namespace, name, ownerReferences = [] } = object.metadata;
    const controller = controllerOf(object);
    if (controller && controller.uid !== owner?.uid)
      return { message: `controlled by ${controller.kind}/${controller.name}` };
    for (const other of owner ? ownerReferences.filter(({ uid }) => uid !== owner.uid) : []) {
      if (await isLive(context, other, namespace)) return { message: `also owned by ${other.kind}/${other.name}` };
    }
    // Endpoints get their Service's labels, but no reference to it.
    if (
      object.apiVersion === "v1" &&
      object.kind === "Endpoints" &&
      (await lookUp(context, SERVICES, { namespace, name }))
    ) {
      return { message: `belongs to Service/${name}` };
    }
    return undefined;
  },
};

async function isLive(
  inquiry: Inquiry,
  { apiVersion, kind, name, uid }: OwnerReference,
  namespace?: string,
): Promise<boolean> {
  const group = groupOf(apiVersion);
  const resource = await findResource(inquiry.cluster, (served) => sameKind(served, { group, kind }));
  if (!resource) {
    throw new GapError({ group, kind, reason: "unavailable", message: `the owner's kind ${kind} is not served` });
  }
  return (await lookUp(inquiry, resource, { namespace, name }))?.metadata.uid === uid;
}
