import { type Claim, claimOf, type Explained, refText } from "@kubesweep/engine";
import { listAll, loadCatalog, resourceOf } from "@kubesweep/kube";
import { InputError } from "@kubesweep/policy";
import { compileSpec } from "./evaluate.ts";
import { CONDITIONAL_TTLS, type ConditionalTtl } from "./schema.ts";
import { expiryOf } from "./surroundings.ts";
import { requestFor } from "./target-step.ts";
import { isKindOf, selectedBy } from "./targets.ts";

/** For `explain`: the ConditionalTTLs that would take an object. */
export async function conditionalTtlClaims(subject: Explained): Promise<Claim[]> {
  const { cluster, object } = subject;
  const { namespace } = object.metadata;
  if (!namespace || !resourceOf(await loadCatalog(cluster), CONDITIONAL_TTLS)) return [];
  const all = (await listAll(cluster, CONDITIONAL_TTLS, { namespace })) as ConditionalTtl[];
  // One that is not valid takes nothing.
  const claims = all
    .filter((cttl) => Array.isArray(compileSpec(cttl)))
    .map((cttl) =>
      claimBy(cttl, subject).catch((error) => {
        if (!(error instanceof InputError)) throw error;
      }),
    );
  return (await Promise.all(claims)).flatMap((claim) => claim ?? []);
}

async function claimBy(cttl: ConditionalTtl, subject: Explained): Promise<Claim | undefined> {
  const { cluster, resource, object, tenantAccount } = subject;
  const { targets = [], conditions = [], helm } = cttl.spec;
  const isTarget = targets.some(
    (target) => target.delete && isKindOf(target.reference, resource) && selectedBy(target.reference)(object),
  );
  const inRelease =
    helm?.delete && helm.release && object.metadata.annotations?.["meta.helm.sh/release-name"] === helm.release;
  const helmTakes = inRelease && object.metadata.annotations?.["helm.sh/resource-policy"] !== "keep";
  if (!isTarget && !helmTakes) return undefined;

  const by = refText({ kind: cttl.kind, ...cttl.metadata });
  const claim: Omit<Claim, "by"> | undefined = helmTakes
    ? { verdict: "takes", reason: "helm", message: `part of the Helm release ${helm.release}` }
    : await claimOf(subject, requestFor(cttl, [object], tenantAccount));
  if (claim?.verdict !== "takes") return claim && { by, ...claim };
  const expiry = Math.max(expiryOf(cttl), Date.parse(claim.at ?? "") || 0);
  const at = expiry > cluster.now() ? new Date(expiry).toISOString() : undefined;
  return {
    by,
    ...claim,
    action: "delete",
    at,
    message: claim.message + (conditions.length > 0 ? ", once its conditions hold" : ""),
  };
}
