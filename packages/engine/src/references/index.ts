import { grantFor, type KubeObject, loadCatalog, resourceOf } from "@kubesweep/kube";
import pMap from "p-map";
import { type Inquiry, ownersOf, refOf } from "../context.ts";
import { type Gap, type ObjectRef, refText } from "../run/report.ts";
import { brokenGroupGap } from "../scope/gaps.ts";
import { scan } from "../scope/reads.ts";
import { REFERRERS, type Referrer } from "./referrers.ts";

export interface ReferenceIndex {
  referrersOf(config: ObjectRef): ObjectRef[];
  /** Set if some kind that could refer to it was not read. */
  gapFor(config: ObjectRef): Gap | undefined;
  /** The owners of every object that was read, by UID. */
  owners: Map<string, string[] | undefined>;
}

/** Finds what refers to these ConfigMaps and Secrets. It keeps no bodies, so it costs little more than its answer. */
export async function indexReferences(inquiry: Inquiry, configs: ObjectRef[]): Promise<ReferenceIndex> {
  const { cluster } = inquiry;
  const catalog = await loadCatalog(cluster);
  const referrers = new Map(configs.map((config): [string, ObjectRef[]] => [refText(config), []]));
  const owners: ReferenceIndex["owners"] = new Map();
  const gaps = new Map<string, Gap>();

  async function read(referrer: Referrer): Promise<void> {
    const concerned = configs.filter(({ kind }) => kind === "Secret" || !referrer.secretsOnly);
    let namespaces = [...new Set(concerned.map(({ namespace }) => namespace))];
    const resource = resourceOf(catalog, referrer);
    let unread = new Map<string | undefined, Gap>();
    if (catalog.brokenGroups.includes(referrer.group)) {
      unread = new Map(namespaces.map((namespace) => [namespace, brokenGroupGap(referrer.group)]));
    } else if (resource && namespaces.length > 0) {
      if (referrer.optional && (await grantFor(cluster, "list", resource)) !== true) {
        const grants = await Promise.all(namespaces.map((namespace) => grantFor(cluster, "list", resource, namespace)));
        namespaces = namespaces.filter((_, index) => grants[index] === true);
      }
      const visit = (object: KubeObject): void => {
        const ref = refOf(object);
        owners.set(ref.uid, ownersOf(object));
        for (const reference of referrer.references(object)) referrers.get(refText(reference))?.push(ref);
      };
      unread = await scan(inquiry, {
        resource,
        namespaces,
        readsBody: true,
        everywhere: referrer.crossesNamespaces,
        visit,
      });
    }
    for (const config of concerned) {
      const gap = unread.get(config.namespace);
      if (gap) gaps.set(config.uid, gap);
    }
  }

  await pMap(REFERRERS, read, { concurrency: 8 });
  return { referrersOf: (config) => referrers.get(refText(config)) ?? [], gapFor: ({ uid }) => gaps.get(uid), owners };
}
