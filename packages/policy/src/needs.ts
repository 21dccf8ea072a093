import { InputError } from "./input-error.ts";
import { parseKindName } from "./kind-name.ts";
import type { PolicySpec, RuleName } from "./schema.ts";
import { parseSelector, positiveKeys } from "./selector.ts";

export const NODE_LEASE_NAMESPACE = "kube-node-lease";

/** A field of another rule would be ignored, and its author would count on it. */
export const RULE_FIELDS = {
  wanted: "prune",
  allowEmpty: "prune",
  maxShare: "prune",
  directive: "prune",
  stuckFor: "pods",
  defaultTtl: "expired",
  warnBefore: "expired",
} as const satisfies Partial<Record<keyof PolicySpec, RuleName>>;

const POSITIVE = "a selector with a term that requires a label (-l app=shop; app!=x alone matches almost everything)";
const SELECT = `${POSITIVE}, or an owner, or kinds named without patterns together with where, olderThan or a selector`;

/** What each rule lacks in a policy, so that no policy can mean "everything" by accident. */
const LACKS: Record<RuleName, (spec: PolicySpec) => string | false> = {
  select: (spec) => !narrowsSelect(spec) && SELECT,
  prune: (spec) => {
    if (!spec.wanted) return "the objects to keep: a manifest (-f), or wanted";
    if (spec.wanted.length === 0 && !spec.allowEmpty) {
      return "a manifest that holds an object. To delete everything in scope, pass --allow-empty";
    }
    const entriesNarrow = spec.directive?.kinds.every((entry) => isPositive(entry.labelSelector));
    return !(isPositive(spec.selector) || spec.owner || entriesNarrow) && `${POSITIVE}, or an owner`;
  },
  pods: () => false,
  leases: ({ namespaces }) =>
    namespaces !== undefined && !namespaces.includes(NODE_LEASE_NAMESPACE) && `to search ${NODE_LEASE_NAMESPACE}`,
  expired: (spec) => {
    const inNamespaces = spec.namespaces?.every((namespace) => /[^*]/.test(namespace));
    const narrow = spec.defaultTtl === undefined || narrowsSelect(spec) || (namesKinds(spec) && inNamespaces);
    return !narrow && `for its defaultTtl ${SELECT}, or named kinds in given namespaces`;
  },
  unused: (spec) => {
    if (spec.include?.includes("in-use")) return "its guard in-use. To delete what is in use too, run select";
    return !isPositive(spec.selector) && POSITIVE;
  },
};

export function checkNeeds(spec: PolicySpec): void {
  for (const [field, rule] of Object.entries(RULE_FIELDS)) {
    if (spec[field as keyof PolicySpec] !== undefined && spec.rule !== rule) {
      throw new InputError(`${field} belongs to the rule ${rule}, not ${spec.rule}. Remove it, or change the rule.`);
    }
  }
  const lack = LACKS[spec.rule](spec);
  if (lack) throw new InputError(`${spec.rule} needs ${lack}.`);
}

function isPositive(selector: string | undefined): boolean {
  return selector !== undefined && positiveKeys(parseSelector(selector)).length > 0;
}

export function namesKinds({ kinds }: PolicySpec): boolean {
  return kinds?.every((kind) => parseKindName(kind).literal) ?? false;
}

function narrowsSelect(spec: PolicySpec): boolean {
  const { selector, owner, where, olderThan } = spec;
  return isPositive(selector) || owner !== undefined || (namesKinds(spec) && Boolean(where ?? olderThan ?? selector));
}
