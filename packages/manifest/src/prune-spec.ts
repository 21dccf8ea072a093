import { qualifiedKind } from "@kubesweep/kube/object";
import type { Wanted } from "@kubesweep/policy";
import { InputError, parseSelector, positiveKeys, selectorText } from "@kubesweep/policy/syntax";
import { dump } from "js-yaml";

/** kOps' prune directive. No `group` is the core group, and no `namespaces` is all of them. */
export type PruneSpec = {
  kinds: { group?: string; kind: string; namespaces?: string[]; labelSelector?: string; fieldSelector?: string }[];
};

interface Options {
  addon?: string;
  selector?: string;
}

const ADMISSION = "admissionregistration.k8s.io";
const RBAC = "rbac.authorization.k8s.io";

/** In the directive's order: by group, then kind. All are listed always, so a kind that left the manifest is pruned. */
const PRUNED: { group: string; kind: string; clusterScoped?: true }[] = [
  { group: "", kind: "ConfigMap" },
  { group: "", kind: "Service" },
  { group: "", kind: "ServiceAccount" },
  { group: ADMISSION, kind: "MutatingWebhookConfiguration", clusterScoped: true },
  { group: ADMISSION, kind: "ValidatingWebhookConfiguration", clusterScoped: true },
  { group: "apps", kind: "DaemonSet" },
  { group: "apps", kind: "Deployment" },
  { group: "apps", kind: "StatefulSet" },
  { group: "policy", kind: "PodDisruptionBudget" },
  { group: RBAC, kind: "ClusterRole", clusterScoped: true },
  { group: RBAC, kind: "ClusterRoleBinding", clusterScoped: true },
  { group: RBAC, kind: "Role" },
  { group: RBAC, kind: "RoleBinding" },
];
const NEVER_PRUNED = ["Namespace", "CustomResourceDefinition.apiextensions.k8s.io"];

/** `selector`, if given, replaces the add-on's labels. */
export function buildPruneSpec(wanted: Wanted[], options: Options): { spec: PruneSpec; warnings: string[] } {
  const labelSelector = selectorFor(options);
  const kinds = PRUNED.map(({ group, kind, clusterScoped }) => {
    const objects = clusterScoped ? [] : wanted.filter((object) => object.group === group && object.kind === kind);
    const namespaces = distinct(objects.flatMap(({ namespace }) => namespace ?? []));
    return { ...(group && { group }), kind, ...(namespaces.length > 0 && { namespaces }), labelSelector };
  });
  const expected = new Set([...PRUNED.map(qualifiedKind), ...NEVER_PRUNED]);
  const warnings = distinct(wanted.map(qualifiedKind))
    .filter((kind) => !expected.has(kind))
    .map((kind) => `${kind} is not among the directive's kinds, so it will not be pruned when it leaves the manifest`);
  return { spec: { kinds }, warnings };
}

export function formatPruneSpec(spec: PruneSpec): string {
  return dump(spec, { lineWidth: -1, noRefs: true, seqNoIndent: true });
}

function selectorFor({ addon, selector }: Options): string {
  if (selector !== undefined) {
    if (positiveKeys(parseSelector(selector)).length > 0) return selector;
    throw new InputError("the selector also matches unlabelled objects; add a term such as app=shop");
  }
  if (!addon) throw new InputError("say whose objects to prune, with --addon NAME or -l SELECTOR");
  return selectorText({ matchLabels: { "addon.kops.k8s.io/name": addon, "app.kubernetes.io/managed-by": "kops" } });
}

function distinct(names: string[]): string[] {
  return [...new Set(names)].sort();
}
