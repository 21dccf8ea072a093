import { loadCatalog, resourceOf } from "@kubesweep/kube";
import { matchesSelector, parseSelector } from "@kubesweep/policy";
import type { Evidence, PlanGuard, RunContext } from "../context.ts";
import { labelManagers } from "../managers.ts";
import { GapError } from "../scope/gaps.ts";
import { literalNamespaces } from "../scope/namespaces.ts";
import { lookUp } from "../scope/reads.ts";

const KUBECTL = ["kubectl", "kubectl-client-side-apply", "kubectl-create", "kubectl-label"];
const SAMPLE = 20;

/** An operator may copy a label to what it makes and leave no owner reference. Who set the label gives that away. */
export const foreign: PlanGuard = {
  reason: "foreign",
  include: "foreign",
  async keeps({ planned, wanted }, context) {
    const kept = new Map<string, Evidence>();
    const suspects = planned.filter(
      ({ managers }) => managers?.length && !managers.some((name) => KUBECTL.includes(name)),
    );
    if (context.scope.owner || suspects.length === 0) return kept;
    try {
      const ofWanted = wanted.length > 0 ? wanted.map(({ managers = [] }) => managers) : await sampleManagers(context);
      if (ofWanted.length === 0) return kept;
      const deployers = new Set(ofWanted.flat());
      for (const { uid, managers = [] } of suspects) {
        if (managers.some((name) => deployers.has(name))) continue;
        kept.set(uid, { message: `labelled by ${managers.join(", ")}, which labelled nothing in the manifest` });
      }
    } catch (error) {
      if (!(error instanceof GapError)) throw error;
      for (const { uid } of suspects) kept.set(uid, { message: error.message, gap: error.gap });
    }
    return kept;
  },
};

/** That mark met no wanted object doesn't prove that none lives: the scope, or a gap, may have hidden them all. */
async function sampleManagers(context: RunContext): Promise<string[][]> {
  const { cluster, policy, wanted, scope } = context;
  const catalog = await loadCatalog(cluster);
  const selector = policy.selector ?? scope.targets[0]?.selector;
  const [searched] = literalNamespaces(policy.namespaces);
  const found = await Promise.all(
    wanted.all.slice(0, SAMPLE).map(({ name, namespace = searched, ...kind }) => {
      const resource = resourceOf(catalog, kind);
      return resource && (namespace || !resource.namespaced)
        ? lookUp(context, resource, { namespace, name })
        : undefined;
    }),
  );
  return found.flatMap((object) =>
    object && selector && matchesSelector(parseSelector(selector), object.metadata.labels)
      ? [labelManagers(object, selector)]
      : [],
  );
}
