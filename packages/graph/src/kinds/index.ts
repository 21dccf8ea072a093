import type { GroupKind, ServedResource } from "@kubesweep/kube";
import { API_EXTENSIONS } from "./api-extensions.ts";
import { CLUSTER } from "./cluster.ts";
import { CONFIG_MAP } from "./config-map.ts";
import { ANY_CUSTOM_KIND, isCustom, OUR_KINDS } from "./custom.ts";
import { GITOPS } from "./gitops.ts";
import { POD_POLICIES } from "./pod-policies.ts";
import type { Profile } from "./profile.ts";
import { ACCESS } from "./rbac.ts";
import { ROUTES } from "./routes.ts";
import { SECRET } from "./secret.ts";
import { SERVICES } from "./service.ts";
import { STORAGE } from "./storage.ts";
import { WORKLOADS } from "./workloads.ts";

const PROFILES = [
  CONFIG_MAP,
  SECRET,
  WORKLOADS,
  STORAGE,
  SERVICES,
  ROUTES,
  ACCESS,
  POD_POLICIES,
  API_EXTENSIONS,
  GITOPS,
  CLUSTER,
  OUR_KINDS,
].flat();

/** By group, then kind. It is asked about every object, so it remembers the kinds that have no file too. */
const byGroup = new Map<string, Map<string, Profile>>();

function remember(profile: Profile): Profile {
  byGroup.set(profile.group, (byGroup.get(profile.group) ?? new Map()).set(profile.kind, profile));
  return profile;
}

PROFILES.forEach(remember);

export function profileOf({ group, kind }: GroupKind): Profile {
  return byGroup.get(group)?.get(kind) ?? remember({ group, kind, ...(isCustom({ group }) && ANY_CUSTOM_KIND) });
}

/** The kinds of a group that have a file of their own. */
export function profilesIn(group: string): Profile[] {
  return PROFILES.filter((profile) => profile.group === group);
}

export function isCollectable(resource: ServedResource): boolean {
  return resource.verbs.includes("list") && resource.verbs.includes("delete") && !profileOf(resource).aliasOf;
}

export function isConfig(kind: GroupKind): boolean {
  return profileOf(kind).sweepOrder === "config";
}

export function isNamespace(kind: GroupKind): boolean {
  return profileOf(kind).contains === "namespace";
}
