import type { Metadata } from "@kubesweep/kube";
import type { Deployer, Edge, Facts, Marker, Pointer } from "../node.ts";
import { itemsOf, selectorOf } from "./edges.ts";
import { namedReferences } from "./named-references.ts";
import type { Body, Profile } from "./profile.ts";

const FLUX = "kustomize.toolkit.fluxcd.io";
const FLUX_HELM = "helm.toolkit.fluxcd.io";

export function gitOpsDeployerOf({ labels, annotations }: Metadata): Deployer | undefined {
  const kustomization = labels?.[`${FLUX}/name`];
  if (kustomization) return { tool: "Flux", namespace: labels[`${FLUX}/namespace`], name: kustomization };
  const application =
    annotations?.["argocd.argoproj.io/tracking-id"]?.split(":")[0] ?? labels?.["argocd.argoproj.io/instance"];
  return application ? { tool: "Argo CD", name: application } : undefined;
}

function edgesTo(type: Edge["type"], field: string, objects: Pointer[], honours?: Edge["honours"]): Edge[] {
  return objects.map((to) => ({ type, field, to, honours }));
}

/** An id is NAMESPACE_NAME_GROUP_KIND, with each colon of the name written as two underscores. */
function inventoryOf({ status }: Body): Pointer[] {
  return itemsOf(status?.inventory?.entries).flatMap(({ id }) => {
    const [, namespace, name, group, kind] = /^([^_]*)_(.+)_([^_]*)_([^_]+)$/.exec(id) ?? [];
    return name ? { group, kind, namespace: namespace || undefined, name: name.replaceAll("__", ":") } : [];
  });
}

function kustomizationFacts(object: Body): Facts {
  const { metadata } = object;
  const spec = object.spec ?? {};
  const { deletionPolicy = "MirrorPrune", prune, suspend, kubeConfig } = spec;
  const prunes = !suspend && (deletionPolicy === "MirrorPrune" ? prune : deletionPolicy !== "Orphan");
  const inventory = kubeConfig ? [] : inventoryOf(object);
  return {
    recordOf: { tool: "Flux", namespace: metadata.namespace, name: metadata.name },
    edges: [
      ...namedReferences(object),
      ...edgesTo("declares", "status.inventory", inventory),
      ...edgesTo("owns", "status.inventory", prunes ? inventory : [], ({ key }) => key.startsWith(FLUX)),
    ],
  };
}

/** Deleting one uninstalls its release, whose objects carry its name in their labels. */
function helmReleaseFacts(object: Body): Facts {
  const { metadata } = object;
  const spec = object.spec ?? {};
  const selector = selectorOf({
    matchLabels: {
      [`${FLUX_HELM}/name`]: metadata.name.slice(0, 63),
      [`${FLUX_HELM}/namespace`]: metadata.namespace ?? "",
    },
  });
  const uninstalls = !spec.suspend && !spec.kubeConfig && selector?.length;
  const release = spec.releaseName ?? [spec.targetNamespace, metadata.name].filter(Boolean).join("-");
  const ofRecords = selectorOf({ matchLabels: { name: release, owner: "helm" } });
  const records = {
    group: "",
    kind: "Secret",
    namespace: spec.storageNamespace ?? metadata.namespace,
    selector: ofRecords,
  };
  const honours = ({ key }: Marker): boolean => key === "helm.sh/resource-policy";
  return {
    edges: [
      ...namedReferences(object),
      ...edgesTo(
        "owns",
        "its release",
        uninstalls ? [{ selector }, ...(ofRecords?.length ? [records] : [])] : [],
        honours,
      ),
    ],
  };
}

function applicationFacts({ metadata, spec, status }: Body): Facts {
  const listed = itemsOf(status?.resources).filter(({ kind, name }) => kind && name);
  const pointers = (resources: typeof listed): Pointer[] =>
    resources.map(({ group = "", kind, namespace, name }) => ({
      group,
      kind,
      namespace: namespace || undefined,
      name,
    }));
  const { server = "https://kubernetes.default.svc", name = "in-cluster" } = spec?.destination ?? {};
  const prunes =
    /^https:\/\/kubernetes\.default\.svc\b/.test(server) &&
    name === "in-cluster" &&
    metadata.finalizers?.some((finalizer) => finalizer.startsWith("resources-finalizer.argocd.argoproj.io"));
  return {
    recordOf: { tool: "Argo CD", name: metadata.name },
    edges: [
      ...edgesTo("declares", "status.resources", pointers(listed.filter(({ requiresPruning }) => !requiresPruning))),
      ...edgesTo("owns", "status.resources", pointers(prunes ? listed : []), ({ message }) =>
        /Delete=false/i.test(message),
      ),
    ],
  };
}

function deployer(group: string, kind: string, fromBody: (object: Body) => Facts): Profile {
  return { group, kind, fromBody, needs: ["*"], needsElsewhere: ["*"], isDeployer: true, readWhenDeleting: [kind] };
}

export const GITOPS: Profile[] = [
  deployer(FLUX, "Kustomization", kustomizationFacts),
  deployer(FLUX_HELM, "HelmRelease", helmReleaseFacts),
  deployer("argoproj.io", "Application", applicationFacts),
];
