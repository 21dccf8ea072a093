import { compileWhere, type Policy } from "@kubesweep/policy";
import type { Criteria } from "./context.ts";
import { withoutSecrets } from "./redaction.ts";
import { ruleOf } from "./rules/index.ts";
import { type Recorded, recorded } from "./rules/recorded.ts";
import { WantedSet } from "./wanted.ts";

const IN_METADATA_LIST = ["apiVersion", "kind", "metadata"];

/** It is asynchronous only because CEL is loaded on first use. */
export async function criteriaOf(
  policy: Policy,
  {
    recorded: chosen,
    ...options
  }: Pick<Criteria, "ownNamespace" | "visibleIn" | "spent"> & { recorded?: Recorded } = {},
): Promise<Criteria> {
  return {
    ...options,
    policy,
    rule: chosen ? recorded(chosen) : ruleOf(policy),
    wanted: new WantedSet(policy.wanted),
    where: policy.where === undefined ? undefined : await conditionOf(policy.where),
  };
}

async function conditionOf(source: string): Promise<Criteria["where"]> {
  const [expression, { Withheld }] = await Promise.all([compileWhere(source), import("@kubesweep/cel")]);
  const fields = expression.fieldsRead("object");
  return {
    readsBody: fields === "all" || fields.some((field) => !IN_METADATA_LIST.includes(field)),
    test(objects, now) {
      const time = new Date(now);
      return expression.testEach(
        objects.map((object) => ({ object: withoutSecrets(object, (what) => new Withheld(what)), time })),
      );
    },
  };
}

/** Whether a verdict needs more of an object than its metadata. */
export function readsBody({ rule, where }: Criteria): boolean {
  return Boolean(rule.readsBody || where?.readsBody);
}
