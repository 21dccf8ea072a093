import type { KubeObject } from "@kubesweep/kube";
import type { Edge, Facts } from "../node.ts";
import { edgeTo, itemsOf, selectorOf } from "./edges.ts";
import { namedReferences } from "./named-references.ts";
import type { Body, Profile } from "./profile.ts";

const RBAC = "rbac.authorization.k8s.io";

function bootstrapFacts({ metadata }: KubeObject): Facts | undefined {
  const isDefault = metadata.labels?.["kubernetes.io/bootstrapping"] !== undefined;
  return isDefault ? { readBy: "Kubernetes, as one of its default roles and bindings", isEssential: true } : undefined;
}

function roleFacts({ metadata: { namespace }, rules }: Body): Facts {
  const orAny = (word: string | undefined): string | undefined => (word === "*" ? undefined : word);
  const edges = itemsOf(rules).flatMap(({ apiGroups = [], resources = [], resourceNames = [] }) =>
    resources.flatMap((resource: string) =>
      resourceNames.flatMap((name: string) =>
        edgeTo("needs", "rules.resourceNames", {
          group: apiGroups.length === 1 ? orAny(apiGroups[0]) : undefined,
          plural: orAny(resource.split("/")[0]),
          namespace,
          name,
        }),
      ),
    ),
  );
  return { edges };
}

/** Its `resourceNames` could be in any namespace, so they are no edges. */
function clusterRoleFacts({ aggregationRule }: Body): Facts {
  const edges = itemsOf(aggregationRule?.clusterRoleSelectors).flatMap((selector) =>
    edgeTo("needs", "aggregationRule", { group: RBAC, kind: "ClusterRole", selector: selectorOf(selector) }),
  );
  return { edges };
}

function bindingFacts({ metadata, roleRef, subjects }: Body): Facts {
  const served = itemsOf(subjects).flatMap(({ kind, name, namespace = metadata.namespace }): Edge[] => {
    const [, inNamespace, account] = /^system:serviceaccount:([^:]+):([^:]+)$/.exec(name) ?? [];
    const place = kind === "ServiceAccount" ? { namespace, name } : { namespace: inNamespace, name: account };
    return edgeTo("serves", "subjects", { group: "", kind: "ServiceAccount", ...place });
  });
  const role = { group: RBAC, kind: roleRef?.kind, namespace: metadata.namespace, name: roleRef?.name };
  return { edges: [...edgeTo("needs", "roleRef", role), ...served] };
}

/** Its metadata can't tell: the server tracks no field managers on an object that was created empty. */
function isUntouchedDefault(account: Body): boolean {
  const { name, labels, annotations } = account.metadata;
  const { imagePullSecrets, secrets, automountServiceAccountToken } = account;
  const settings = [labels, annotations, imagePullSecrets, secrets, automountServiceAccountToken];
  return name === "default" && settings.every((setting) => setting === undefined);
}

const COMMON = { group: RBAC, fromMetadata: bootstrapFacts, sweepOrder: "rights" } as const;

export const ACCESS: Profile[] = [
  {
    group: "",
    kind: "ServiceAccount",
    isAutomatic: isUntouchedDefault,
    fromBody: (account) => ({ edges: namedReferences(account) }),
    needs: ["Secret"],
    usualUserOf: ["Secret"],
    sweepOrder: "rights",
    restoreOrder: "identities",
  },
  { ...COMMON, kind: "Role", fromBody: roleFacts, needs: ["*"], restoreOrder: "identities" },
  { ...COMMON, kind: "ClusterRole", fromBody: clusterRoleFacts, needs: ["ClusterRole"], restoreOrder: "identities" },
  { ...COMMON, kind: "RoleBinding", fromBody: bindingFacts, needs: ["Role", "ClusterRole"], restoreOrder: "bindings" },
  { ...COMMON, kind: "ClusterRoleBinding", fromBody: bindingFacts, needs: ["ClusterRole"], restoreOrder: "bindings" },
];
