import type { RuleName } from "@kubesweep/policy";
import type { Rule } from "../context.ts";
import type { RunRequest } from "../run/run.ts";
import { expired } from "./expired.ts";
import { leases } from "./leases.ts";
import { pods } from "./pods.ts";
import { prune } from "./prune.ts";
import { recorded } from "./recorded.ts";
import { select } from "./select.ts";
import { unused } from "./unused.ts";

const RULES: Record<RuleName, Rule> = { select, prune, pods, leases, expired, unused };

export function ruleOf(request: RunRequest): Rule {
  return request.recorded ? recorded(request.recorded) : RULES[request.policy.rule];
}

export function isBackedUp({ policy }: RunRequest): boolean {
  return policy.backup !== false && !RULES[policy.rule].skipsBackup;
}
