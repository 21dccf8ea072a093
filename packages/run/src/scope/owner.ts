import { type ObjectRef, refOf, refText } from "@kubesweep/graph";
import { getObject } from "@kubesweep/kube";
import { literalNamespaces } from "@kubesweep/plan";
import { InputError, type Policy, parseKindName } from "@kubesweep/policy";
import { catalogWith, resolveKind } from "./kind-names.ts";
import type { RunSetup } from "./setup.ts";

/** The owner as it lives now. Children of an earlier object of its name are not its children. */
export async function resolveOwner(setup: RunSetup, owner: NonNullable<Policy["owner"]>): Promise<ObjectRef> {
  const { cluster, policy, signal } = setup;
  const { name } = owner;
  const kind = parseKindName(owner.group === undefined ? owner.kind : `${owner.kind}.${owner.group}`);
  if (!kind.literal) throw new InputError(`The owner's kind must be one kind, not "${kind.text}".`);
  const resource = resolveKind(await catalogWith(cluster, [kind]), kind);

  const given = owner.namespace ? [owner.namespace] : literalNamespaces(policy.namespaces);
  const places = resource.namespaced ? given : [undefined];
  const read = (namespace?: string) =>
    getObject(cluster, resource, { namespace, name }, { metadataOnly: true, signal });
  const found = (await Promise.all(places.map(read))).filter((object) => object !== undefined);

  const text = refText({ kind: resource.kind, name });
  const [live] = found;
  if (places.length === 0 || found.length > 1) {
    throw new InputError(
      `Say which namespace the owner ${text} is in: --owner KIND/NAMESPACE/NAME, or owner.namespace.`,
    );
  }
  if (!live)
    throw new InputError(`The owner ${text} does not exist${resource.namespaced ? ` in ${given.join(", ")}` : ""}.`);
  if (owner.uid && owner.uid !== live.metadata.uid) {
    throw new InputError(`The owner ${text} was created again: its UID is now ${live.metadata.uid}, not ${owner.uid}.`);
  }
  return refOf(live);
}
