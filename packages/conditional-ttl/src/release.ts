import {
  type Address,
  deployerText,
  gapFrom,
  grantAdvice,
  type Node,
  nodeOf,
  readByName,
  readHelmRecord,
  refText,
} from "@kubesweep/graph";
import { type Cluster, CONFIG_MAPS, findResource, listAll, SECRETS, sameKind } from "@kubesweep/kube";
import type { Entry } from "@kubesweep/plan";
import { isLabelValue, someOf } from "@kubesweep/policy";
import { openContext, previewPlan, stopFor, tenantOf } from "@kubesweep/run";
import pMap from "p-map";
import { type Request, requestFor } from "./runs.ts";
import type { ConditionalTtl } from "./schema.ts";

/** What `helm uninstall` would delete, decided as a run decides it. */
export interface ReleasePlan {
  /** Undefined if nothing of the release is live. */
  request?: Request;
  entries: Entry[];
  /** Helm can't leave one object out, so any of these stops the whole uninstall. */
  blockers: string[];
  /** What could not be read. */
  failure?: string;
}

const NOTHING: ReleasePlan = { entries: [], blockers: [] };

/** `own` is the cluster as kubesweep itself. The release is read as the tenant, who also uninstalls it. */
export async function planRelease(
  own: Cluster,
  cttl: ConditionalTtl,
  release: string,
  tenantAccount?: string,
): Promise<ReleasePlan> {
  const tenant = own.as(tenantOf(cttl, tenantAccount));
  const { live, blockers, failure } = await readRelease(tenant, cttl.metadata.namespace ?? "", release);
  if (failure || live.length === 0) return { ...NOTHING, blockers, failure };
  const request = requestFor(cttl, live, {
    message: `part of the Helm release ${release}`,
    tenantAccount,
    part: "release",
  });
  try {
    const { entries, gaps } = await previewPlan(await openContext(own, request, "delete"));
    const kept = entries.filter(({ outcome, reason, gap }) => outcome === "kept" && reason !== "terminating" && !gap);
    const because = (entry: Entry): string =>
      `${refText(entry)} ${entry.reason === "keep-marker" ? "is " : ""}${entry.message}`;
    return { request, entries, blockers: [...blockers, ...kept.map(because)], failure: gaps[0]?.message };
  } catch (error) {
    const stop = stopFor(error);
    if (stop?.reason !== "forbidden" && stop?.reason !== "invalid") throw error;
    return { ...NOTHING, blockers, failure: stop.message };
  }
}

export function blockedMessage(release: string, { blockers }: ReleasePlan): string {
  return `The release ${release} is not uninstalled while ${someOf(blockers.toSorted())}`;
}

/** The live objects of the newest record's manifest, which is what Helm uninstalls from, and the records themselves. */
async function readRelease(
  tenant: Cluster,
  namespace: string,
  release: string,
): Promise<{ live: Node[]; blockers: string[]; failure?: string }> {
  const result: Awaited<ReturnType<typeof readRelease>> = { live: [], blockers: [] };
  const storage = /^configmaps?$/.test(process.env.HELM_DRIVER ?? "") ? CONFIG_MAPS : SECRETS;
  const fail = ({ reason, message }: { reason: string; message: string }): void => {
    result.failure ??= message + (reason === "forbidden" ? grantAdvice(tenant) : "");
  };
  const labelSelector = `owner=helm,name=${release}`;
  const records = isLabelValue(release)
    ? await listAll(tenant, storage, { namespace, labelSelector }).catch((error) => fail(gapFrom(error, storage)))
    : [];
  const [newest] =
    records?.sort((a, b) => Number(b.metadata.labels?.version) - Number(a.metadata.labels?.version)) ?? [];
  if (!records || !newest) return result;
  const content = newest.metadata.labels?.status === "uninstalled" ? { objects: [] } : readHelmRecord(newest);
  if (!content) return { ...result, failure: `Helm's record ${newest.metadata.name} can't be decoded` };

  async function lookAt(address: Address): Promise<void> {
    if (!(await findResource(tenant, (resource) => sameKind(resource, address)))) {
      result.blockers.push(
        `the cluster serves no ${address.kind}.${address.group} for ${refText({ ...address, namespace: undefined })}, which Helm fails on until its CRD is back`,
      );
      return;
    }
    const { object, gap } = await readByName({ own: tenant, cluster: tenant }, address);
    if (gap) fail(gap);
    if (!object) return;
    const node = nodeOf(object);
    const { deployer } = node;
    const isTakenOver =
      deployer?.tool === "Helm" && (deployer.name !== release || (deployer.namespace ?? namespace) !== namespace);
    if (isTakenOver) result.blockers.push(`${refText(node)} belongs to ${deployerText(deployer)}`);
    result.live.push(node);
  }
  await pMap(
    content.objects.filter(({ survivesUninstall }) => !survivesUninstall),
    lookAt,
    { concurrency: tenant.connection.concurrency },
  );
  result.live.push(...records.map((record) => nodeOf(record)));
  return result;
}
