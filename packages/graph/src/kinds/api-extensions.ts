import { groupOf } from "@kubesweep/kube";
import type { Edge, Facts } from "../node.ts";
import { edgeTo, itemsOf, placeIn, selectorOf } from "./edges.ts";
import { namedReferences } from "./named-references.ts";
import type { Body, Profile } from "./profile.ts";

const ADMISSION = "admissionregistration.k8s.io";
const INJECTED_CA = "cert-manager.io/inject-ca-from";
const BACKEND = ["Service", "Secret", "Certificate"];

/** The Services that the API server calls, and what cert-manager takes their CA from. */
function backendFacts(object: Body, field: string, calls: { service?: Body["spec"]; failsClosed: boolean }[]): Facts {
  const { metadata } = object;
  const services = calls.flatMap(({ service, failsClosed }): Edge[] =>
    service
      ? [
          {
            type: "needs",
            field,
            failsClosed,
            to: { group: "", kind: "Service", namespace: service.namespace, name: service.name },
          },
        ]
      : [],
  );
  const certificate = {
    group: "cert-manager.io",
    kind: "Certificate",
    ...placeIn(metadata.annotations?.[INJECTED_CA] ?? "", undefined),
  };
  return {
    edges: [...services, ...edgeTo("needs", INJECTED_CA, certificate), ...namedReferences(object, { metadata })],
  };
}

function webhooks(kind: string): Profile {
  const fromBody = (object: Body): Facts =>
    backendFacts(
      object,
      "webhooks.clientConfig.service",
      itemsOf(object.webhooks).map(({ clientConfig, failurePolicy }) => ({
        service: clientConfig?.service,
        failsClosed: failurePolicy !== "Ignore",
      })),
    );
  return { group: ADMISSION, kind, fromBody, needs: BACKEND, restoreOrder: "admission" };
}

function admissionPolicy(kind: string): Profile[] {
  const common = { group: ADMISSION, needs: ["*"], restoreOrder: "admission" as const };
  const policyFacts = ({ spec }: Body): Facts => ({
    paramKind: spec?.paramKind && { group: groupOf(spec.paramKind.apiVersion ?? ""), kind: spec.paramKind.kind },
  });
  const bindingFacts = ({ spec: { policyName, paramRef = {} } = {} }: Body): Facts => {
    const policy = { group: ADMISSION, kind, name: policyName };
    const { namespace, name, selector } = paramRef;
    const params = {
      kindFrom: policy,
      namespace: namespace || undefined,
      name: name || undefined,
      selector: selectorOf(selector),
    };
    return { edges: [...edgeTo("needs", "spec.policyName", policy), ...edgeTo("needs", "spec.paramRef", params)] };
  };
  return [
    { ...common, kind, fromBody: policyFacts },
    { ...common, kind: `${kind}Binding`, fromBody: bindingFacts },
  ];
}

export const API_EXTENSIONS: Profile[] = [
  webhooks("ValidatingWebhookConfiguration"),
  webhooks("MutatingWebhookConfiguration"),
  ...admissionPolicy("ValidatingAdmissionPolicy"),
  ...admissionPolicy("MutatingAdmissionPolicy"),
  {
    group: "apiregistration.k8s.io",
    kind: "APIService",
    fromBody: (object) => backendFacts(object, "spec.service", [{ service: object.spec?.service, failsClosed: true }]),
    needs: BACKEND,
    restoreOrder: "admission",
  },
  {
    group: "apiextensions.k8s.io",
    kind: "CustomResourceDefinition",
    fromBody: (object) =>
      backendFacts(object, "spec.conversion", [
        { service: object.spec?.conversion?.webhook?.clientConfig?.service, failsClosed: false },
      ]),
    needs: BACKEND,
    contains: "kind",
    destroys: "every object of its kind",
    loses: "the status of its objects",
    sweepOrder: "containers",
    restoreOrder: "containers",
  },
];
