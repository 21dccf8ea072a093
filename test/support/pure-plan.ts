import { Graph, isIsolated, LookUps, wholeNodeOf } from "@kubesweep/graph";
import { groupOf } from "@kubesweep/kube";
import { criteriaOf, decide, judge } from "@kubesweep/plan";
import type { Json } from "../testbed/api.ts";

export const NOW = Date.parse("2027-01-01T00:00:00Z");
const CLUSTER_SCOPED =
  /^(Namespace|Node|PersistentVolume|Cluster.*|.*Class|.*WebhookConfiguration|CustomResourceDefinition)$/;

/** An object as the API server would return it, in the namespace shop unless it says otherwise. Its UID is `Kind/name`. */
export function live(object: Json, ...owners: Json[]): Json {
  const { kind, metadata } = object;
  const ownerReferences = owners.map(({ apiVersion, kind, metadata: { name, uid } }) => ({
    apiVersion,
    kind,
    name,
    uid,
  }));
  const namespace = CLUSTER_SCOPED.test(kind) ? undefined : "shop";
  const filled = {
    uid: `${kind}/${metadata.name}`,
    resourceVersion: `${kind}/${metadata.name}`,
    creationTimestamp: "2026-01-01T00:00:00Z",
  };
  return { ...object, metadata: { namespace, ...filled, ownerReferences, ...metadata } };
}

/** Judges and decides over these objects as the whole cluster, with no server. `before` are the entries of a run under way. */
export async function planOver(
  objects: Json[],
  spec: Json = {},
  { before, unread, ...options }: Json = {},
): Promise<Json> {
  const policy = { name: "test", rule: "select", selector: "app=old", ...spec };
  const kinds = objects.map(({ apiVersion, kind }) => ({ group: groupOf(apiVersion), kind }));
  const resources = kinds.map((kind) => ({
    ...kind,
    plural: `${kind.kind.toLowerCase()}s`,
    namespaced: !CLUSTER_SCOPED.test(kind.kind),
  }));
  const nodes = objects.map((object) => ({ ...wholeNodeOf(object), labels: object.metadata.labels }));
  // As the reader of evidence does, which keeps isolated objects only for what contains them.
  const keepsAll = kinds.some(({ kind }) => kind === "Namespace");
  const lookUps = new LookUps();
  const context = {
    ...(await criteriaOf(policy, options)),
    scope: { named: policy.kinds ?? [], askedAt: NOW },
    now: NOW,
    lookUps,
  };

  for (;;) {
    const judgements = objects.flatMap((object, index) =>
      judge([object], { resource: kinds[index], selector: policy.selector }, context),
    );
    const entries = before ?? judgements.flatMap((judgement) => judgement?.entry ?? []);
    const found = judgements.flatMap((judgement) => judgement?.node ?? []);
    const graph = new Graph([...entries, ...found, ...(keepsAll ? nodes : nodes.filter((node) => !isIsolated(node)))], {
      resources,
      unread,
      lookUps,
    });
    const decision = decide(graph, entries, { ...context, found });
    if (lookUps.open.length === 0) {
      const fates = decision.entries.map(({ uid, outcome, reason }) => [uid, outcome === "kept" ? reason : outcome]);
      return {
        ...decision,
        fates: Object.fromEntries(fates),
        of: (uid) => decision.entries.find((entry) => entry.uid === uid),
      };
    }
    for (const question of lookUps.open) {
      const isAsked = (node) =>
        ["kind", "name", "group"].every((key) => node[key] === question[key]) &&
        (node.namespace ?? question.namespace) === question.namespace;
      lookUps.answer(question, { node: nodes.find(isAsked) });
    }
  }
}
