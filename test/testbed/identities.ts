import { randomBytes } from "node:crypto";
import type { Api } from "./api.ts";
import type { Client } from "./client.ts";
import { until } from "./poll.ts";

/** An RBAC rule; `apiGroups` is the core group unless given. */
export interface Rule {
  verbs: string[];
  resources: string[];
  apiGroups?: string[];
  resourceNames?: string[];
}

export interface Subject {
  kind: "ServiceAccount" | "User" | "Group";
  name: string;
  namespace?: string;
}

export interface Identity {
  subject: Subject;
  /** As the API server spells it: `system:serviceaccount:NAMESPACE:NAME`. */
  user: string;
  token: string;
}

export interface Identities {
  /** A fresh ServiceAccount that holds these rules in one namespace, or with none given, everywhere. */
  identity(rules: Rule[], namespace?: string): Promise<Identity>;
  /** Binds rules to any subject, and resolves once the API server honours them. */
  grant(subject: Subject, rules: Rule[], namespace?: string): Promise<void>;
  /** A token for a ServiceAccount that exists. */
  tokenFor(namespace: string, serviceAccount: string): Promise<string>;
}

const RBAC = "rbac.authorization.k8s.io";
/** Apart from the namespaces under test, so that a sweep there does not take its own account. */
const ACCOUNTS_NAMESPACE = "default";

export const uniqueName = (prefix: string): string => `${prefix}-${randomBytes(4).toString("hex")}`;

const userOf = ({ kind, name, namespace }: Subject) =>
  kind === "ServiceAccount" ? `system:serviceaccount:${namespace}:${name}` : name;

export function identities(api: Api, client: Client): Identities {
  async function isAllowed(subject: Subject, rule: Rule, namespace?: string) {
    const [resource, subresource] = rule.resources[0].split("/");
    const [verb, group, name] = [rule.verbs[0], rule.apiGroups[0], rule.resourceNames?.[0]];
    const who = subject.kind === "Group" ? { groups: [subject.name] } : { user: userOf(subject) };
    const spec = { ...who, resourceAttributes: { namespace, verb, group, resource, subresource, name } };
    const review = await api.call("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", { body: { spec } });
    return review.status.allowed;
  }

  async function grant(subject: Subject, given: Rule[], namespace?: string) {
    const rules = given.map((rule) => ({ apiGroups: [""], ...rule }));
    const kind = namespace ? "Role" : "ClusterRole";
    const base = { apiVersion: `${RBAC}/v1`, metadata: { name: uniqueName("grant"), namespace } };
    const roleRef = { apiGroup: RBAC, kind, name: base.metadata.name };
    await client.create({ ...base, kind, rules });
    await client.create({ ...base, kind: `${kind}Binding`, roleRef, subjects: [subject] });
    for (const rule of rules) await until("a grant to take effect", () => isAllowed(subject, rule, namespace));
  }

  async function tokenFor(namespace: string, name: string) {
    const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`;
    return (await api.call("POST", path, { body: { spec: { expirationSeconds: 86_400 } } })).status.token;
  }

  async function identity(rules: Rule[], namespace?: string) {
    const metadata = { name: uniqueName("limited"), namespace: ACCOUNTS_NAMESPACE };
    const subject: Subject = { kind: "ServiceAccount", ...metadata };
    await client.create({ apiVersion: "v1", kind: "ServiceAccount", metadata });
    await grant(subject, rules, namespace);
    return { subject, user: userOf(subject), token: await tokenFor(metadata.namespace, metadata.name) };
  }

  return { identity, grant, tokenFor };
}
