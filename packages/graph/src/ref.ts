/** Where an object is, whichever object has that name now. */
export interface Address {
  group: string;
  kind: string;
  namespace?: string;
  name: string;
}

export interface ObjectRef extends Address {
  uid: string;
}

/** What could not be read: unknown, never empty. `kind` is empty for a whole API group or namespace. */
export interface Gap {
  group: string;
  kind: string;
  reason: "forbidden" | "unavailable";
  message: string;
}

/** `Kind/namespace/name`, or `Kind/name` without a namespace. */
export function refText({ kind, namespace, name }: { kind: string; namespace?: string; name: string }): string {
  return namespace ? `${kind}/${namespace}/${name}` : `${kind}/${name}`;
}

/** Only the identity of something that holds more. */
export function identityOf({ group, kind, namespace, name, uid }: ObjectRef): ObjectRef {
  return { group, kind, namespace, name, uid };
}

/** By namespace, kind and name. */
export function inOrder(a: ObjectRef, b: ObjectRef): number {
  const compare = (x = "", y = ""): number => (x < y ? -1 : Number(x > y));
  return (
    compare(a.namespace, b.namespace) || compare(a.kind, b.kind) || compare(a.name, b.name) || compare(a.uid, b.uid)
  );
}
