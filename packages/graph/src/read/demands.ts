import type { ServedResource } from "@kubesweep/kube";
import { isCustom } from "../kinds/custom.ts";
import { isNamespace, profileOf } from "../kinds/index.ts";
import type { Subset } from "../kinds/profile.ts";
import type { Node } from "../node.ts";

/** What a plan needs to know of one kind. */
export interface Demand {
  resource: ServedResource;
  /** With `everywhere`, the namespaces to settle for if that is not permitted. */
  namespaces: string[];
  everywhere: boolean;
  readsBody: boolean;
  /** Isolated nodes matter too. */
  keepsAll?: boolean;
  /** The list is of what a Namespace or a CRD holds. */
  isContents?: boolean;
  subset?: Subset;
  holdsRecords?: boolean;
}

/** The objects that may go, as far as is known yet. */
export interface Going {
  roots: Node[];
  dependents: Node[];
  /** Whether a root stays if something needs it. */
  staysInUse(root: Node): boolean;
  /** Whether a root stays if a deployer declares it. */
  heedsDeployers: boolean;
  /** Whether custom resources in other namespaces are asked too. There may be gigabytes of them. */
  asksEveryone: boolean;
  /** The kinds that some object needs by their labels. `*` is any. */
  neededByLabel: string[];
}

/** Where some objects are. Any namespace may hold something that has to do with a cluster-scoped one. */
interface Area {
  namespaces: string[];
  everywhere: boolean;
}

function areaOf(nodes: Node[]): Area {
  const places = new Set(nodes.map(({ namespace }) => namespace));
  return { everywhere: places.delete(undefined), namespaces: [...places] as string[] };
}

function kindsOf(nodes: Node[]): Set<string> {
  return new Set(nodes.map(({ kind }) => kind));
}

/** The lists that show what these objects would take with them, and who needs or declares any of that. */
export function demandsFor(resources: ServedResource[], going: Going): Demand[] {
  const { roots, dependents } = going;
  const all = [...roots, ...dependents];
  const whole = dependents.filter((node) => !profileOf(node).isPartOfOwner);
  const doomedNamespaces = new Set(all.filter(isNamespace).map(({ name }) => name));
  const doomedCrds = new Set(all.filter((node) => profileOf(node).contains === "kind").map(({ name }) => name));
  const doomedKinds = kindsOf(all);
  // A deployer names what it owns, which says nothing of its owner itself.
  const ownsByName = all.some((node) => profileOf(node).isDeployer);

  const home = areaOf([...roots, ...whole]);
  const owning = {
    everywhere: home.everywhere || ownsByName,
    namespaces: [...new Set([...home.namespaces, ...doomedNamespaces])],
  };
  const needed = [...roots.filter((root) => !isNamespace(root) && going.staysInUse(root)), ...whole];
  const neededKinds = kindsOf(needed);
  // What is in a Namespace that goes needs nothing.
  const using = areaOf(needed.filter(({ namespace }) => !doomedNamespaces.has(namespace ?? "")));
  const clusterKinds = kindsOf(needed.filter(({ namespace }) => !namespace));
  const recorded = recordAreaOf(going.heedsDeployers ? roots : [], doomedNamespaces);
  const readByName = roots.filter(({ readBy }) => readBy);
  const areaOfKind = (kind: string): Area => areaOf(all.filter((node) => node.kind === kind));
  const anyOf = (kinds: string[] = [], among: Set<string>): boolean =>
    kinds.some((kind) => (kind === "*" ? among.size > 0 : among.has(kind)));

  return resources.flatMap((resource) => {
    const profile = profileOf(resource);
    const demands: Demand[] = [];
    const demand = (area: Area, details: Partial<Demand>): void => {
      const everywhere = area.everywhere || !resource.namespaced;
      if (everywhere || area.namespaces.length > 0)
        demands.push({ resource, ...area, everywhere, readsBody: false, ...details });
    };

    if (resource.namespaced || owning.everywhere) {
      // A release's record names objects at cluster scope, which a Namespace's delete leaves behind.
      demand(owning, { keepsAll: ownsByName || (!resource.namespaced && doomedNamespaces.size > 0) });
    }
    if (resource.namespaced)
      demand({ namespaces: [...doomedNamespaces], everywhere: false }, { keepsAll: true, isContents: true });
    if (doomedCrds.has(`${resource.plural}.${resource.group}`))
      demand({ namespaces: [], everywhere: true }, { keepsAll: true, isContents: true });

    if (anyOf(profile.needs, neededKinds)) {
      const everywhere =
        (going.asksEveryone && isCustom(resource)) ||
        anyOf(profile.needsElsewhere, neededKinds) ||
        anyOf(profile.needs, clusterKinds);
      demand({ ...using, everywhere }, { readsBody: true });
    }
    if (neededKinds.has(resource.kind) && anyOf(going.neededByLabel, new Set([resource.kind])))
      demand(using, { keepsAll: true });

    for (const kind of profile.readWhenDeleting ?? []) {
      if (doomedKinds.has(kind)) demand(areaOfKind(kind), { readsBody: true });
    }
    for (const [kind, subset] of Object.entries(profile.subsetsWhenDeleting ?? {})) {
      const concerned = [
        ...(doomedKinds.has(kind) ? all.filter((node) => node.kind === kind) : []),
        ...readByName.filter((node) => node.kind === resource.kind),
      ];
      demand(areaOf(concerned), { subset, readsBody: subset.readsBody });
    }

    if (profile.records) demand(recorded, { subset: profile.records, readsBody: true, holdsRecords: true });
    if (profile.isDeployer && going.heedsDeployers)
      demand({ ...home, everywhere: true }, { readsBody: true, holdsRecords: true });
    return demands;
  });
}

/** Where Helm's records of these objects can be, and those of the releases in these Namespaces. */
function recordAreaOf(objects: Node[], namespaces: Set<string>): Area {
  const places = objects.flatMap(({ namespace, deployer }) => [
    namespace,
    deployer?.tool === "Helm" ? deployer.namespace : undefined,
  ]);
  return {
    namespaces: [...new Set([...namespaces, ...places])].filter((namespace) => namespace !== undefined),
    everywhere: objects.some(({ isHelmHook }) => isHelmHook),
  };
}
