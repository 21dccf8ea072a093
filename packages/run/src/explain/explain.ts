import { isConfig, readLineage } from "@kubesweep/graph";
import { getObject, qualifiedKind, type Resource } from "@kubesweep/kube";
import { SELF_EVIDENT_RULES } from "@kubesweep/plan";
import { InputError, type Policy, parseKindName, type RuleName } from "@kubesweep/policy";
import type { Host } from "../host.ts";
import type { Explanation, Forecast, Grounds, Question } from "../model/answers.ts";
import { stopFor } from "../model/errors.ts";
import type { RunRequest } from "../model/run.ts";
import { objectMatcher } from "../restore/inventory.ts";
import { catalogWith, kindsMeant, resolveKind } from "../scope/kind-names.ts";
import { requireCollectable } from "../scope/kinds.ts";
import { type Explained, forecast } from "./forecast.ts";
import { findDeletion } from "./past.ts";
import { namespacesOf, type OrNote, policyForecasts } from "./policies.ts";
import { terminationOf } from "./terminating.ts";

export type Forecaster = (subject: Explained) => Promise<Forecast[]>;

/** What will become of an object, or what became of it. */
export async function explain(
  host: Host,
  question: Question,
  { moreForecasts, tenantAccount }: { moreForecasts?: Forecaster; tenantAccount?: string },
): Promise<Explanation> {
  const askedAt = Date.now();
  const cluster = await host.clusters.get(question.context);
  const kindName = parseKindName(question.kind);
  if (!kindName.literal) throw new InputError(`explain takes one kind, not "${question.kind}".`);
  const catalog = await catalogWith(cluster, [kindName]);
  const resource = kindsMeant(catalog, kindName).length > 0 ? resolveKind(catalog, kindName) : undefined;
  const { name } = question;
  const namespace =
    resource?.namespaced === false ? undefined : (question.namespace ?? cluster.connection.endpoint.namespace);
  const object = resource && (await getObject(cluster, resource, { namespace, name }));
  const notes: string[] = [];

  if (!resource || !object) {
    const found = await findDeletion(host, cluster, objectMatcher(catalog, { ...question, namespace }), notes);
    const { group, kind } = found?.object ?? resolveKind(catalog, kindName);
    const gone = { group, kind, namespace: found ? found.object.namespace : namespace, name };
    return { cluster: cluster.name, object: gone, live: false, claims: [], deletion: found?.deletion, notes };
  }

  requireCollectable(resource);
  const lineage = await readLineage({ own: cluster, cluster }, object);
  const subject: Explained = {
    cluster,
    object,
    lineage,
    ownNamespace: host.ownNamespace,
    tenantAccount,
    askedAt,
    now: cluster.now(),
  };
  const orNote: OrNote = (what, finding) =>
    finding.catch((error) => {
      if (!stopFor(error)) throw error;
      notes.push(`Could not look at ${what}: ${error.message}`);
      return [];
    });
  const [terminating, [guard], ...found] = await Promise.all([
    terminationOf(subject),
    orNote("the guards", guardOf(subject, resource)),
    policyForecasts(subject, orNote),
    moreForecasts ? orNote("the ConditionalTTLs", moreForecasts(subject)) : [],
    ...SELF_EVIDENT_RULES.map((rule) => orNote(`the rule ${rule}`, commandForecast(subject, rule))),
  ]);
  const claims = found
    .flat()
    .map((each): Forecast => (host.reportOnly && each.action ? { ...each, action: "report" } : each));
  const { group, kind } = resource;
  return {
    cluster: cluster.name,
    object: { group, kind, namespace, name },
    live: true,
    terminating,
    claims,
    guard,
    notes,
  };
}

function asked(policy: Omit<Policy, "name">): Omit<RunRequest, "id"> {
  return { policy: { name: policy.rule, ...policy }, requestedBy: "explain", requestedAt: Date.now() };
}

async function commandForecast(subject: Explained, rule: RuleName): Promise<Forecast[]> {
  const [namespace] = namespacesOf(subject);
  const found = await forecast(
    subject,
    { ...asked({ rule }), narrow: { namespace } },
    { isAlone: namespace === undefined },
  );
  return found ? [{ by: `kubesweep ${rule}`, ...found }] : [];
}

/** What would keep it from a run that chose it alone, naming no more than it must to search this kind at all. */
async function guardOf({ object, ...rest }: Explained, resource: Resource): Promise<Grounds[]> {
  const alone = (policy: Omit<Policy, "name">): ReturnType<typeof forecast> =>
    forecast({ ...rest, object, lineage: [object] }, asked(policy), { isAlone: true, isFirstRunOnly: true });
  let found = (await alone({ rule: "select" })) ?? (await alone({ rule: "select", kinds: [qualifiedKind(resource)] }));
  if (found?.verdict === "takes" && isConfig(resource)) found = await alone({ rule: "unused", olderThan: "0" });
  if (found?.verdict !== "keeps") return [];
  const { reason, message, lift, liftedBy } = found;
  return [{ reason, message, lift, liftedBy }];
}
