import { isPattern, matchesGlob } from "./glob.ts";
import { InputError } from "./input-error.ts";
import { LIMITS } from "./limits.ts";

/** What discovery says of a kind, as far as its names go. */
export interface NamedKind {
  group: string;
  kind: string;
  plural: string;
  singular: string;
  shortNames: string[];
  categories: string[];
}

/** A kind as a user typed it: `deploy`, `Deployment.apps`, `deployments.v1.apps`, `Service.`, `*.knative.dev`. */
export interface KindName {
  text: string;
  /** Only a literal names a kind. A pattern, or kubectl's category `all`, lifts no guard. */
  literal: boolean;
  matches(kind: NamedKind): boolean;
  /** Whether a group whose kinds are unknown could hold a match. */
  mayBeIn(group: string): boolean;
}

const KIND_NAME = /^[A-Za-z*][A-Za-z0-9*-]*(\.[A-Za-z0-9*.-]*)?$/;
const VERSION_PREFIX = /^v\d+((alpha|beta)\d+)?(\.|$)/;

export function parseKindName(text: string): KindName {
  if (text.length > LIMITS.kindLength || !KIND_NAME.test(text)) {
    throw new InputError(
      `${JSON.stringify(text.slice(0, 80))} is not a kind. Write each as kubectl does: deploy, ConfigMap, certificates.cert-manager.io.`,
    );
  }
  const lowered = text.toLowerCase();
  if (lowered === "all") {
    return { text, literal: false, matches: (kind) => kind.categories.includes("all"), mayBeIn: () => true };
  }
  const [name = "", ...rest] = lowered.split(".");
  const written = rest.length > 0 ? rest.join(".") : undefined;
  const inGroup = (group: string): boolean =>
    written === undefined ||
    matchesGlob(written, group) ||
    matchesGlob(written.replace(VERSION_PREFIX, ""), group) ||
    (name === "*" && matchesGlob(`*.${written}`, group));
  return {
    text,
    literal: !isPattern(text),
    matches: (kind) => inGroup(kind.group) && spellings(kind).some((spelling) => matchesGlob(name, spelling)),
    mayBeIn: inGroup,
  };
}

export function spellings({ kind, plural, singular, shortNames }: NamedKind): string[] {
  return [plural, singular, kind.toLowerCase(), ...shortNames].filter(Boolean);
}
