import { declarationOf, type Policy, type RuleName } from "@kubesweep/policy";
import type { Rule } from "../context.ts";
import { expired } from "./expired.ts";
import { leases } from "./leases.ts";
import { pods } from "./pods.ts";
import { prune } from "./prune/index.ts";
import { select } from "./select.ts";
import { unused } from "./unused.ts";

const RULES: Record<RuleName, Rule> = { select, prune, pods, leases, expired, unused };

export function ruleOf({ rule }: Pick<Policy, "rule">): Rule {
  return { ...declarationOf(rule), ...RULES[rule] };
}

export function isBackedUp(policy: Policy): boolean {
  return policy.backup !== false && !RULES[policy.rule].skipsBackup;
}

/** The rules that take an object for what it is, and so need no selector. */
export const SELF_EVIDENT_RULES = (Object.keys(RULES) as RuleName[]).filter((name) => RULES[name].isSelfEvident);
