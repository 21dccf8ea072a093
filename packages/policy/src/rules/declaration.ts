import type { CrdParts } from "../crd.ts";
import type { PolicySpec } from "../schema.ts";

/** What a rule asks of a policy. The CLI, the HTTP API and the CRDs all check it from here. */
export interface RuleDeclaration {
  /** The fields that only this rule reads. Under another rule they are refused, since their author would count on them. */
  fields?: (keyof PolicySpec)[];
  /** What the policy lacks, to follow "RULE needs". No policy may mean "everything" by accident. */
  lacks?(spec: PolicySpec): string | false;
  /** As much of `lacks` as the API server can check, for a kind of policy that is namespaced or not. */
  validations?(namespaced: boolean): CrdParts["validations"];
  /** Set if it can have no trigger and can't be a custom resource, to follow "because". */
  notStoredBecause?: string;
  /** Set if it can't be watched, to follow "because". */
  notWatchedBecause?: string;
  /** The only kinds that it searches. */
  kinds?: { group: string; kind: string }[];
  /** The only namespace that it searches. */
  namespace?: string;
  /** The guard `system-namespace` does not apply to it. */
  entersSystemNamespaces?: boolean;
}
