import { type Cluster, grantFor, type Resource } from "@kubesweep/kube";

/** Who reads the evidence. */
export interface Reader {
  /** As kubesweep itself. */
  own: Cluster;
  /** As the run's identity, for what a tenant may read and kubesweep may not. */
  cluster: Cluster;
  signal?: AbortSignal;
}

/** The identity that may do this, kubesweep's own if both may. */
export async function permitted(
  { own, cluster }: Reader,
  verb: string,
  resource: Resource,
  namespace?: string,
): Promise<Cluster | undefined> {
  for (const identity of own.impersonated === cluster.impersonated ? [own] : [own, cluster]) {
    if ((await grantFor(identity, verb, resource, namespace)) === true) return identity;
  }
  return undefined;
}
