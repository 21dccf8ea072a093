import { FEW_NAMESPACES } from "@kubesweep/graph";
import {
  ApiError,
  type Catalog,
  getObject,
  grantFor,
  listAll,
  NAMESPACES,
  resourceOf,
  sameKind,
} from "@kubesweep/kube";
import { coversNamespace, literalNamespaces } from "@kubesweep/plan";
import { InputError, isPattern, nearest, plural, someOf } from "@kubesweep/policy";
import type { Kinds } from "./kinds.ts";
import type { RunSetup } from "./setup.ts";

/**
 * Looks for a scope that is valid but can hardly be what was meant. A mistake that would delete too much is an InputError,
 * and one that would find too little is a note.
 */
export async function likelyMistakes(setup: RunSetup, { catalog, named }: Kinds): Promise<string[]> {
  const { policy, request } = setup;
  const notes = misplacedManifest(setup, catalog);
  if (named.some((kind) => sameKind(kind, NAMESPACES)) && policy.namespaces?.some(isPattern) === false) {
    notes.push(
      `Of Namespaces, only ${someOf(policy.namespaces)} was looked at. Pass -A, or a pattern with -n, for others.`,
    );
  }
  // A stored policy outlives the namespaces that it names.
  return request.origin ? notes : [...notes, ...(await absentNamespaces(setup))];
}

/** `helm template` without -n puts a release in `default`, and then nothing in its real namespace is wanted. */
function misplacedManifest({ policy, wanted }: RunSetup, catalog: Catalog): string[] {
  const placed = wanted.all.filter((object) => resourceOf(catalog, object)?.namespaced);
  const outside = placed.filter(({ namespace }) => namespace && !coversNamespace(policy, namespace));
  if (outside.length === 0) return [];
  const where = someOf([...new Set(outside.map(({ namespace = "" }) => namespace))]);
  if (outside.length < placed.length || policy.allowEmpty) {
    return [`The manifest has ${plural(outside.length, "object")} in ${where}, which is not searched.`];
  }
  throw new InputError(
    `The manifest's objects are all in ${where}, so nothing in the namespaces searched is wanted. Render it for the right namespace (helm template -n), or pass --allow-empty.`,
  );
}

async function absentNamespaces({ cluster, policy, signal }: RunSetup): Promise<string[]> {
  const excluded = literalNamespaces(policy.excludeNamespaces);
  const names = [...literalNamespaces(policy.namespaces), ...excluded];
  if (names.length === 0 || (await grantFor(cluster, "list", NAMESPACES)) !== true) return [];
  const exists = (name: string): Promise<unknown> =>
    cluster.cached(
      `namespace/${name}`,
      () => getObject(cluster, NAMESPACES, { name }, { metadataOnly: true }),
      Boolean,
    );
  let existing: string[];
  try {
    const areFew = names.length <= FEW_NAMESPACES && (await grantFor(cluster, "get", NAMESPACES)) === true;
    if (areFew && (await Promise.all(names.map(exists))).every(Boolean)) return [];
    existing = (await listAll(cluster, NAMESPACES, { metadataOnly: true, signal })).map(
      ({ metadata }) => metadata.name,
    );
  } catch (error) {
    if (error instanceof ApiError) return [];
    throw error;
  }

  const known = new Set(existing);
  const absent = names.filter((name) => !known.has(name));
  for (const name of absent.filter((name) => excluded.includes(name))) {
    const meant = nearest(
      name,
      existing.filter((other) => coversNamespace(policy, other)),
    );
    // preview-12 is no misspelling of preview-13.
    if (meant && meant.replace(/\d/g, "") !== name.replace(/\d/g, "")) {
      throw new InputError(
        `The excluded namespace "${name}" does not exist. Did you mean "${meant}"? If not, leave it out.`,
      );
    }
  }
  return absent.length > 0 ? [`There is no namespace ${someOf(absent)}.`] : [];
}
