import { controllerOf } from "@kubesweep/kube";
import type { Edge, Facts } from "../node.ts";
import { edgeTo, itemsOf } from "./edges.ts";
import { namedReferences } from "./named-references.ts";
import { type Body, drop, type Profile } from "./profile.ts";

const POD_NEEDS = [
  "ConfigMap",
  "Secret",
  "PersistentVolumeClaim",
  "ServiceAccount",
  "Service",
  "PriorityClass",
  "RuntimeClass",
  "StorageClass",
  "ResourceClaim",
  "ResourceClaimTemplate",
];

/** What a flag such as `--configmap=NAMESPACE/NAME` can name. Templates are enough to find those. */
const BY_FLAG = { needsElsewhere: ["ConfigMap", "Secret", "Service"] };

/** What a pod spec needs without saying so in a field's name. */
function impliedEdges(spec: Body["spec"] = {}, namespace: string | undefined): Edge[] {
  const account = spec.serviceAccountName || spec.serviceAccount ? undefined : "default";
  return [
    ...edgeTo("needs", "serviceAccountName", { group: "", kind: "ServiceAccount", namespace, name: account }),
    ...edgeTo("needs", "subdomain", { group: "", kind: "Service", namespace, name: spec.subdomain }),
  ];
}

function workload(
  group: string,
  kind: string,
  podSpecOf: (object: Body) => Body["spec"],
  more: (object: Body) => Facts = () => ({}),
): Profile {
  return {
    group,
    kind,
    needs: POD_NEEDS,
    isWorkload: true,
    isVital: true,
    usualUserOf: ["ConfigMap", "Secret"],
    fromBody(object) {
      const { edges = [], ...facts } = more(object);
      return {
        ...facts,
        edges: [...namedReferences(object), ...impliedEdges(podSpecOf(object), object.metadata.namespace), ...edges],
      };
    },
  };
}

const templated = ({ spec }: Body): Body["spec"] => spec?.template?.spec;

function podFacts({ metadata: { namespace, name }, spec, status }: Body): Facts {
  const claim = { group: "", kind: "PersistentVolumeClaim", namespace };
  return {
    isFinished: status?.phase === "Succeeded" || status?.phase === "Failed",
    edges: [
      ...edgeTo("containedIn", "spec.nodeName", { group: "", kind: "Node", name: spec?.nodeName }),
      ...itemsOf(spec?.volumes).flatMap((volume) =>
        edgeTo("needs", "spec.volumes.ephemeral", { ...claim, name: volume.ephemeral && `${name}-${volume.name}` }),
      ),
    ],
  };
}

/** Every ordinal counts, not only those that run now: scaling up brings a claim back into use. */
function statefulSetFacts({ metadata: { namespace, name }, spec }: Body): Facts {
  const edges = itemsOf(spec?.volumeClaimTemplates).flatMap(({ metadata }) =>
    edgeTo("needs", "spec.volumeClaimTemplates", {
      group: "",
      kind: "PersistentVolumeClaim",
      namespace,
      name: new RegExp(`^${`${metadata?.name}-${name}`.replace(/[^\w-]/g, "\\$&")}-\\d+$`),
    }),
  );
  return { edges };
}

function jobFacts({ status }: Body): Facts {
  const hasEnded = itemsOf(status?.conditions).some(
    ({ type, status }) => /^(Complete|Failed)$/.test(type) && status === "True",
  );
  return { isFinished: hasEnded };
}

export const WORKLOADS: Profile[] = [
  {
    ...workload("", "Pod", ({ spec }) => spec, podFacts),
    fromMetadata: (pod) => (controllerOf(pod) ? { isDerived: true } : undefined),
    readWhenDeleting: ["Node"],
    isPartOfOwner: true,
    runsAgain: true,
    repair: ({ spec }) => drop(spec, /^ephemeralContainers$/),
  },
  { ...workload("", "PodTemplate", ({ template }) => template?.spec), isOftenForbidden: true },
  workload("", "ReplicationController", templated),
  { ...workload("apps", "Deployment", templated), ...BY_FLAG },
  {
    ...workload("apps", "ReplicaSet", templated, (set) => ({
      isOldRevision: set.spec?.replicas === 0 && controllerOf(set) !== undefined,
    })),
    isPartOfOwner: true,
  },
  { ...workload("apps", "StatefulSet", templated, statefulSetFacts), ...BY_FLAG, ownsVital: "PersistentVolumeClaim" },
  { ...workload("apps", "DaemonSet", templated), ...BY_FLAG },
  {
    ...workload(
      "apps",
      "ControllerRevision",
      ({ data }) => data?.spec?.template?.spec,
      () => ({ isOldRevision: true }),
    ),
    isPartOfOwner: true,
  },
  {
    ...workload("batch", "Job", templated, jobFacts),
    runsAgain: true,
    repair({ metadata, spec }) {
      if (spec.manualSelector) return;
      spec.selector = undefined;
      for (const holder of [metadata, spec.template.metadata])
        drop(holder?.labels, /^(batch\.kubernetes\.io\/)?controller-uid$/);
    },
  },
  { ...workload("batch", "CronJob", ({ spec }) => spec?.jobTemplate?.spec?.template?.spec), ...BY_FLAG },
];
