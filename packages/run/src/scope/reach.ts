import { FEW_NAMESPACES } from "@kubesweep/graph";
import { grantFor, listAll, NAMESPACES, type Resource } from "@kubesweep/kube";
import { coversNamespace, literalNamespaces } from "@kubesweep/plan";
import { isPattern } from "@kubesweep/policy";
import type { CandidateList } from "../model/scope.ts";
import type { RunSetup } from "./setup.ts";

/** One kind to search, before permissions are known. */
export interface Search extends Pick<CandidateList, "resource" | "selector" | "fieldSelector"> {
  /** Exactly these, in place of the policy's. */
  namespaces?: string[];
}

export interface Reach {
  lists: CandidateList[];
  /** Set when some of the search is forbidden: where, if that is one namespace. */
  denied?: { namespace?: string };
}

/** Turns searches into the lists that this identity may make and delete from. */
export function reachFinder(setup: RunSetup, askedFor: Set<Resource>): (search: Search) => Promise<Reach> {
  const { cluster, policy, rule, request } = setup;
  const onlyNamespace = rule.namespace ?? request.narrow?.namespace;
  const namespaces = onlyNamespace === undefined ? policy.namespaces : [onlyNamespace];
  const literals = literalNamespaces(namespaces).filter((namespace) => coversNamespace(policy, namespace));
  const isOpenEnded = namespaces?.some(isPattern) ?? true;
  let coveredNamespaces: Promise<string[] | undefined> | undefined;

  async function permitted(
    { namespaces: _, ...search }: Search,
    namespace?: string,
  ): Promise<CandidateList | undefined> {
    // An access review for each kind in each of a cluster's namespaces would be a storm of its own.
    const rulesOnly = isOpenEnded && namespace !== undefined && !askedFor.has(search.resource);
    const grant = (verb: string) => grantFor(cluster, verb, search.resource, namespace, { rulesOnly });
    const list = await grant("list");
    if (list !== true && list.length === 0) return undefined;
    const act = await grant(setup.verb);
    const names = list === true ? act : list.filter((name) => act === true || act.includes(name));
    if (names !== true && names.length === 0) return undefined;
    const limited = names === true ? {} : { names, listByName: list !== true };
    const { group, version, kind, plural, namespaced } = search.resource;
    const resource: Resource = { group, version, kind, plural, namespaced };
    return { ...search, resource, namespace, ...limited, canGet: (await grant("get")) === true };
  }

  async function inEach(search: Search, each: (string | undefined)[]): Promise<Reach> {
    const found = await Promise.all(each.map((namespace) => permitted(search, namespace)));
    const lists = found.filter((list) => list !== undefined);
    return lists.length === each.length ? { lists } : { lists, denied: { namespace: each[found.indexOf(undefined)] } };
  }

  async function listNamespaces(): Promise<string[] | undefined> {
    if ((await grantFor(cluster, "list", NAMESPACES)) !== true) return undefined;
    const all = await listAll(cluster, NAMESPACES, { metadataOnly: true, signal: setup.signal });
    return all.map(({ metadata }) => metadata.name).filter((namespace) => coversNamespace(policy, namespace));
  }

  return async (search) => {
    if (!search.resource.namespaced) return inEach(search, [undefined]);
    if (search.namespaces?.length) {
      return inEach(
        search,
        [...new Set(search.namespaces)].filter((namespace) => coversNamespace(policy, namespace)),
      );
    }
    if (!isOpenEnded && literals.length <= FEW_NAMESPACES) return inEach(search, literals);
    const wide = await permitted(search);
    if (wide && !wide.names) return { lists: [wide] };
    if (!isOpenEnded) return inEach(search, literals);
    coveredNamespaces ??= listNamespaces();
    const all = await coveredNamespaces;
    if (all) return inEach(search, all);
    return { lists: wide ? [wide] : (await inEach(search, literals)).lists, denied: {} };
  };
}
