import { isPattern } from "./glob.ts";
import { InputError } from "./input-error.ts";
import { checkRule } from "./rules/index.ts";
import { documentSchema, type Policy, type PolicyInput, type PolicySpec, specSchema } from "./schema.ts";
import { checkTrigger } from "./trigger.ts";
import { validate } from "./validate.ts";
import { compileWhere } from "./where.ts";

/** Checks a policy document, or a bare spec, as far as that can be done without a cluster. */
export async function parsePolicy(input: unknown): Promise<Policy> {
  const policy = isDocument(input) ? fromDocument(input) : fromSpec(input);
  checkRule(policy);
  await checkTrigger(policy);
  if (policy.where !== undefined) await compileWhere(policy.where);
  return policy;
}

/** A document or bare spec with some fields of its spec replaced. It is not checked. */
export function withSpec(input: object, fields: Partial<PolicySpec>): PolicyInput {
  const { spec } = input as { spec?: object };
  return (isDocument(input) ? { ...input, spec: { ...spec, ...fields } } : { ...input, ...fields }) as PolicyInput;
}

/** The kubeconfig contexts that a policy has a run on, each once. Undefined is the current one. */
export function contextsOf({ clusters }: Pick<PolicySpec, "clusters">): (string | undefined)[] {
  return clusters?.length ? [...new Set(clusters)] : [undefined];
}

function isDocument(input: unknown): boolean {
  const keys = Object.keys(input ?? {}).map((key) => key.toLowerCase());
  return ["apiversion", "metadata", "spec"].some((key) => keys.includes(key));
}

function fromSpec(input: unknown): Policy {
  const spec = validate(specSchema, input);
  return { ...spec, name: spec.rule };
}

function fromDocument(input: unknown): Policy {
  const { kind, metadata, spec } = validate(documentSchema, input);
  if (kind === "ClusterSweepPolicy") return { ...spec, name: metadata.name };
  const { name, namespace } = metadata;
  if (namespace === undefined || isPattern(namespace)) {
    throw new InputError("A SweepPolicy needs metadata.namespace: the one namespace that it searches.");
  }
  const beyond = reachBeyond(spec, namespace);
  if (beyond) {
    throw new InputError(`spec.${beyond}: a SweepPolicy reaches only its own namespace. Use a ClusterSweepPolicy.`);
  }
  return { ...spec, name: `${namespace}/${name}`, namespaces: [namespace], confinedTo: namespace };
}

function reachBeyond(spec: PolicySpec, own: string): string | undefined {
  if (spec.namespaces?.some((namespace) => namespace !== own)) return "namespaces";
  if ((spec.owner?.namespace ?? own) !== own) return "owner.namespace";
  if (spec.clusterScoped) return "clusterScoped";
  if (spec.clusters?.length) return "clusters";
  return spec.directive && "directive";
}
