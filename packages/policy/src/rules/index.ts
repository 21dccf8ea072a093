import { InputError } from "../input-error.ts";
import type { PolicySpec, RuleName } from "../schema.ts";
import type { RuleDeclaration } from "./declaration.ts";
import { expired } from "./expired.ts";
import { leases } from "./leases.ts";
import { pods } from "./pods.ts";
import { prune } from "./prune.ts";
import { select } from "./select.ts";
import { unused } from "./unused.ts";

const DECLARATIONS: Record<RuleName, RuleDeclaration> = { select, prune, pods, leases, expired, unused };

export const DECLARED_RULES = Object.entries(DECLARATIONS).map(([name, rule]) => ({ ...rule, name: name as RuleName }));

export function declarationOf(rule: RuleName): RuleDeclaration {
  return DECLARATIONS[rule];
}

export function checkRule(spec: PolicySpec): void {
  for (const { name, fields } of DECLARED_RULES.filter(({ name }) => name !== spec.rule)) {
    const stray = fields?.find((field) => spec[field] !== undefined);
    if (stray)
      throw new InputError(`${stray} belongs to the rule ${name}, not ${spec.rule}. Remove it, or change the rule.`);
  }
  const lack = DECLARATIONS[spec.rule].lacks?.(spec);
  if (lack) throw new InputError(`${spec.rule} needs ${lack}.`);
}
