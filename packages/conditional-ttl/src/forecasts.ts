import { nodeOf, refOf, refText } from "@kubesweep/graph";
import { listAll, loadCatalog, resourceOf } from "@kubesweep/kube";
import { InputError } from "@kubesweep/policy";
import { type Explained, type Forecast, forecast, groundsOf, namespacesOf } from "@kubesweep/run";
import { compileSpec } from "./evaluate.ts";
import { expiryOf } from "./host.ts";
import { ownDeleteRequest } from "./own-delete.ts";
import { blockedMessage, planRelease } from "./release.ts";
import { CONDITIONAL_TTLS, type ConditionalTtl } from "./schema.ts";
import { targetsRequest } from "./target-step.ts";
import { isKindOf, selectedBy } from "./targets.ts";

type Found = Omit<Forecast, "by"> | undefined;

/** For `explain`: what the ConditionalTTLs will make of an object. */
export async function conditionalTtlForecasts(subject: Explained): Promise<Forecast[]> {
  const { cluster, lineage } = subject;
  if (!resourceOf(await loadCatalog(cluster), CONDITIONAL_TTLS)) return [];
  const ofReleases = lineage
    .flatMap((member) => nodeOf(member).deployer ?? [])
    .flatMap(({ tool, namespace }) => (tool === "Helm" && namespace) || []);
  const namespaces = [...new Set([...namespacesOf(subject), ...ofReleases])];
  const all = (
    await Promise.all(namespaces.map((namespace) => listAll(cluster, CONDITIONAL_TTLS, { namespace })))
  ).flat() as ConditionalTtl[];
  // One that is not valid takes nothing.
  const forecasts = all
    .filter((cttl) => Array.isArray(compileSpec(cttl)))
    .map((cttl) =>
      forecastBy(cttl, subject).catch((error) => {
        if (!(error instanceof InputError)) throw error;
      }),
    );
  return (await Promise.all(forecasts)).flatMap((found) => found ?? []);
}

async function forecastBy(cttl: ConditionalTtl, subject: Explained): Promise<Forecast | undefined> {
  const expiry = Math.max(expiryOf(cttl), subject.now);
  const options = { runTime: (time: number) => Math.max(time, expiry), isAlone: true };
  const { targets = [], conditions = [] } = cttl.spec;
  const { namespace, uid } = cttl.metadata;
  const targeted = subject.lineage.filter(
    (member) =>
      member.metadata.namespace === namespace &&
      targets.some(
        (target) => target.delete && isKindOf(target.reference, refOf(member)) && selectedBy(target.reference)(member),
      ),
  );
  const isOwner = subject.lineage.some(({ metadata }) => metadata.uid === uid);
  const steps = [
    targeted.length > 0 && (await forecast(subject, targetsRequest(cttl, targeted, subject.tenantAccount), options)),
    await byUninstall(cttl, subject, expiry),
    isOwner && (await forecast(subject, ownDeleteRequest(cttl), options)),
  ].filter((step) => step !== false && step !== undefined);

  const found = steps.find(({ verdict }) => verdict === "takes") ?? steps[0];
  const caveat = found?.verdict === "takes" && conditions.length > 0 ? ", once its conditions hold" : "";
  return found && { by: refText({ kind: cttl.kind, ...cttl.metadata }), ...found, message: found.message + caveat };
}

async function byUninstall(
  cttl: ConditionalTtl,
  { cluster, object, lineage, tenantAccount, now }: Explained,
  expiry: number,
): Promise<Found> {
  const { release, delete: wanted } = cttl.spec.helm ?? {};
  // Only the record says what the release holds: an object keeps its annotations when it is dropped or taken over.
  const mayBeOfHelm = lineage
    .map((member) => nodeOf(member))
    .some(({ deployer, readBy }) => deployer?.tool === "Helm" || readBy);
  if (!release || !wanted || !mayBeOfHelm) return undefined;
  const plan = await planRelease(cluster, cttl, release, tenantAccount);
  const entry = plan.entries.find(({ uid }) => uid === object.metadata.uid);
  if (!entry) return undefined;
  if (plan.blockers.length > 0)
    return { action: "delete", verdict: "keeps", reason: "holds-kept", message: blockedMessage(release, plan) };
  if (entry.outcome === "kept") return { action: "delete", verdict: "keeps", ...groundsOf(entry) };
  const at = expiry > now ? new Date(expiry).toISOString() : undefined;
  return {
    action: "delete",
    verdict: "takes",
    at,
    with: entry.with,
    ...groundsOf(entry),
    reason: entry.with ? entry.reason : "helm",
  };
}
