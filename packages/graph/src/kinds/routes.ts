import type { Facts } from "../node.ts";
import { edgeTo, placeIn } from "./edges.ts";
import { namedReferences } from "./named-references.ts";
import type { Body, Profile } from "./profile.ts";

/** Controllers' annotations whose names don't say what they hold. */
const ANNOTATED: [RegExp, string][] = [
  [/\/(auth-proxy-set-headers|custom-headers)$/, "ConfigMap"],
  [/\/default-backend$/, "Service"],
];

function ingressFacts(ingress: Body): Facts {
  const { namespace, annotations = {} } = ingress.metadata;
  const annotated = Object.entries(annotations).flatMap(([key, value]) => {
    const kind = ANNOTATED.find(([pattern]) => pattern.test(key))?.[1];
    return kind ? edgeTo("needs", key, { group: "", kind, ...placeIn(value, namespace) }) : [];
  });
  return { edges: [...namedReferences(ingress), ...annotated] };
}

const byName = (object: Body): Facts => ({ edges: namedReferences(object) });

export const ROUTES: Profile[] = [
  {
    group: "networking.k8s.io",
    kind: "Ingress",
    fromBody: ingressFacts,
    needs: ["Secret", "ConfigMap", "Service", "IngressClass"],
    needsElsewhere: ["Secret", "ConfigMap"],
    usualUserOf: ["Secret"],
  },
  {
    group: "gateway.networking.k8s.io",
    kind: "Gateway",
    fromBody: byName,
    needs: ["*"],
    needsElsewhere: ["Secret", "ConfigMap"],
    usualUserOf: ["Secret", "ConfigMap"],
  },
  {
    group: "cert-manager.io",
    kind: "Certificate",
    fromBody: byName,
    needs: ["*"],
    usualUserOf: ["Secret"],
    isOftenForbidden: true,
  },
];
