import { type KubeObject, loadCatalog, qualifiedKind, type ServedResource, sameKind } from "@kubesweep/kube";
import pMap from "p-map";
import { type Evidence, type Plan, type PlanGuard, type RunContext, refOf } from "../context.ts";
import { type Gap, refText } from "../run/report.ts";
import type { Entry } from "../run/run.ts";
import { brokenGroupGap } from "../scope/gaps.ts";
import { isCollectable } from "../scope/kinds.ts";
import { scan } from "../scope/reads.ts";
import { keepMarker, otherToolsMarker, ownMarker } from "./keep-marker.ts";
import { CRD_KIND, protectedKind } from "./protected-kind.ts";
import { wantedElsewhere } from "./wanted-elsewhere.ts";

type Keep = (holder: Entry, evidence: Evidence) => void;

/** Deleting a Namespace, a CRD or an owner would take a marked or wanted object with it. An owner may take a protected kind too. */
export const holdsKept: PlanGuard = {
  reason: "holds-kept",
  async keeps(plan, context) {
    const kept = new Map<string, Evidence>();
    const keep: Keep = ({ uid }, evidence) => {
      const known = kept.get(uid);
      if (!known || firmness(evidence) > firmness(known)) kept.set(uid, evidence);
    };
    const ofKind = (kind: string): Entry[] => plan.planned.filter((entry) => qualifiedKind(entry) === kind);
    if (context.policy.cascade !== "orphan") keepOwners(plan, keep);
    await Promise.all([keepNamespaces(ofKind("Namespace"), context, keep), keepCrds(ofKind(CRD_KIND), context, keep)]);
    return kept;
  },
};

/** Of several reasons, show the one that is hardest to be rid of. */
function firmness({ gap, liftedBy, until }: Evidence): number {
  return [gap, until, liftedBy, true].findIndex(Boolean);
}

function keepOwners({ planned, entries, wanted }: Plan, keep: Keep): void {
  const dependents = [
    ...entries
      .filter(({ reason }) => reason === keepMarker.reason)
      .map((entry) => ({ ...entry, why: "is marked to keep" })),
    ...[...wanted, ...entries.filter(({ reason }) => reason === wantedElsewhere.reason)].map((object) => ({
      ...object,
      liftedBy: undefined,
      why: "is in the manifest",
    })),
    ...entries
      .filter(({ reason }) => reason === protectedKind.reason)
      .map((entry) => ({ ...entry, why: "would go with it" })),
  ];
  if (dependents.length === 0) return;
  const ownersByUid = new Map([...entries, ...wanted].map(({ uid, owners }) => [uid, owners]));
  const doomed = new Map(planned.map((entry) => [entry.uid, entry]));
  const climbed = new Set<string>();
  for (const dependent of dependents) {
    const ancestors = [...(dependent.owners ?? [])];
    for (const uid of ancestors) {
      if (climbed.has(uid)) continue;
      climbed.add(uid);
      ancestors.push(...(ownersByUid.get(uid) ?? []));
      const owner = doomed.get(uid);
      if (owner)
        keep(owner, { message: `owns ${refText(dependent)}, which ${dependent.why}`, liftedBy: dependent.liftedBy });
    }
  }
}

async function keepNamespaces(namespaces: Entry[], context: RunContext, keep: Keep): Promise<void> {
  if (namespaces.length === 0) return;
  const byName = new Map<string | undefined, Entry>(namespaces.map((entry) => [entry.name, entry]));
  const { resources, brokenGroups } = await loadCatalog(context.cluster, { fresh: true });
  for (const entry of namespaces) {
    if (context.wanted.namespaces.has(entry.name)) keep(entry, { message: "the manifest has objects in it" });
    if (brokenGroups[0] !== undefined) keep(entry, undecided(brokenGroupGap(brokenGroups[0])));
  }
  const visit = (object: KubeObject): void => {
    const holder = byName.get(object.metadata.namespace);
    const evidence = holder && precious(object, context);
    if (evidence) keep(holder, evidence);
  };
  const search = async (resource: ServedResource): Promise<void> => {
    for (const [name, gap] of await scan(context, { resource, namespaces: [...byName.keys()], visit })) {
      keep(byName.get(name) as Entry, undecided(gap));
    }
  };
  const contents = resources.filter(
    (resource) => resource.namespaced && isCollectable(resource) && resource.kind !== "Event",
  );
  await pMap(contents, search, { concurrency: 16 });
}

async function keepCrds(crds: Entry[], context: RunContext, keep: Keep): Promise<void> {
  if (crds.length === 0) return;
  const { resources } = await loadCatalog(context.cluster, { fresh: true });
  const search = async (crd: Entry): Promise<void> => {
    const resource = resources.find(({ plural, group }) => `${plural}.${group}` === crd.name);
    if (!resource) {
      const message = `${crd.name} serves no version, so its objects can't be listed`;
      return keep(
        crd,
        undecided({ group: crd.name.replace(/^[^.]*\./, ""), kind: "", reason: "unavailable", message }),
      );
    }
    if (context.wanted.all.some((kind) => sameKind(resource, kind))) {
      return keep(crd, { message: "the manifest has objects of its kind" });
    }
    const visit = (object: KubeObject): void => {
      const evidence = precious(object, context);
      if (evidence) keep(crd, evidence);
    };
    for (const gap of (await scan(context, { resource, namespaces: [undefined], visit })).values())
      keep(crd, undecided(gap));
  };
  await pMap(crds, search, { concurrency: 16 });
}

function precious(object: KubeObject, { wanted, policy, now }: RunContext): Evidence | undefined {
  const ref = refOf(object);
  if (wanted.matching(ref).length > 0) return { message: `holds ${refText(ref)}, which is in the manifest` };
  const own = ownMarker(object.metadata, now());
  if (own) return { ...own, message: `holds ${refText(ref)}, ${own.message}` };
  const other = policy.include?.includes("contents") ? undefined : otherToolsMarker(object.metadata);
  return other && { message: `holds ${refText(ref)}, ${other.message}`, liftedBy: "--include contents" };
}

function undecided(gap: Gap): Evidence {
  return { message: `its contents are unknown: ${gap.message}`, gap };
}
