import { readDocuments, readManifest } from "@kubesweep/manifest";
import {
  contextsOf,
  declarationOf,
  directiveSchema,
  InputError,
  type PolicySpec,
  parsePolicy,
  specSchema,
  validate,
} from "@kubesweep/policy";
import { parseObjectName } from "@kubesweep/run";
import { collect, submitting } from "../collect.ts";
import { defaultNamespaces } from "../default-namespaces.ts";
import type { RunFlags } from "../flags.ts";
import { openSession } from "../session.ts";

interface RuleFlags extends RunFlags {
  allNamespaces?: boolean;
  owner?: string;
  filename?: string[];
  spec?: string;
}

/** The commands that are named after a rule. */
export async function runRule(rule: string, flags: RuleFlags): Promise<void> {
  const spec = await specOf(rule, flags);
  // These say for themselves where they look.
  const needsNamespaces =
    !spec.namespaces && !flags.allNamespaces && !declarationOf(spec.rule).namespace && !spec.directive;
  // Before any request. Which namespaces those will be makes no difference to what the rule needs.
  await parsePolicy(needsNamespaces ? { ...spec, namespaces: ["default"] } : spec).catch(inFlagsTerms);
  const session = await openSession(flags);
  if (needsNamespaces && !session.clusters) {
    throw new InputError("--remote reads no kubeconfig, so there is no default namespace. Pass -n NAMESPACE or -A.");
  }
  const contexts = contextsOf({ clusters: flags.context });
  // A misspelt context stops them all, before any has begun.
  const clusters = await Promise.all(contexts.map((context) => session.clusters?.get(context)));
  const starts = contexts.map((context, index) =>
    submitting(session, context, async () => {
      const cluster = clusters[index];
      const namespaces = needsNamespaces && cluster ? await defaultNamespaces(cluster, spec) : spec.namespaces;
      const name = cluster?.name ?? context;
      return { ...spec, namespaces, clusters: name === undefined ? undefined : [name] };
    }),
  );
  await collect(session, starts, flags);
}

async function specOf(rule: string, flags: RuleFlags): Promise<PolicySpec> {
  const fields = Object.entries(flags).filter(([name]) => name in specSchema.shape);
  if (flags.spec === "-" && flags.filename?.includes("-"))
    throw new InputError("Only one of --spec and -f can read stdin.");
  return {
    ...Object.fromEntries(fields),
    rule: rule as PolicySpec["rule"],
    action: flags.dryRun ? "report" : flags.yes ? "delete" : "approve",
    namespaces: flags.namespace,
    owner: flags.owner === undefined ? undefined : parseObjectName(flags.owner),
    wanted: flags.filename && (await readManifest(flags.filename)),
    directive: flags.spec === undefined ? undefined : await readDirective(flags.spec),
  };
}

async function readDirective(path: string): Promise<PolicySpec["directive"]> {
  const [first, ...others] = await readDocuments([path]);
  if (!first || others.length > 0)
    throw new InputError(`${path} must hold one prune directive, as \`kubesweep prune-spec\` prints it.`);
  try {
    return validate(directiveSchema, first.value);
  } catch (error) {
    throw new InputError(`${path}: ${(error as Error).message}`);
  }
}

/** The user typed flags, not fields. */
function inFlagsTerms(error: Error): never {
  if (!(error instanceof InputError)) throw error;
  const flagOf = (field: string): string =>
    field === "namespaces" ? "--namespace" : `--${field.replace(/[A-Z]/g, "-$&").toLowerCase()}`;
  throw new InputError(error.message.replace(/^(\w+)(\[\d+\]|\.\w+)?: /gm, (_, field) => `${flagOf(field)}: `));
}
