import { readDocuments } from "@kubesweep/manifest";
import { contextsOf, InputError, type Policy, parsePolicy, withSpec } from "@kubesweep/policy";
import { collect, type Start, submitting } from "../collect.ts";
import { defaultNamespaces } from "../default-namespaces.ts";
import type { RunFlags } from "../flags.ts";
import { openSession, type Session } from "../session.ts";

/** Every policy is checked before any runs. Triggers are for the watcher: here each runs once. */
export async function runFiles(flags: RunFlags & { filename: string[] }): Promise<void> {
  const documents = await readDocuments(flags.filename);
  if (documents.length === 0) throw new InputError(`There is no policy in ${flags.filename.join(", ")}.`);
  const session = await openSession(flags);
  const starts: Start[] = [];
  for (const { value, source, line } of documents) {
    try {
      starts.push(...(await startsOf(value as Document, session, flags)));
    } catch (error) {
      throw error instanceof InputError ? new InputError(`${source}:${line}: ${error.message}`) : error;
    }
  }
  await collect(session, starts, flags);
}

interface Document {
  kind?: string;
  metadata?: { namespace?: string };
}

async function startsOf(written: Document, session: Session, flags: RunFlags): Promise<Start[]> {
  const document = await inNamespace(written, session, flags);
  const policy = await parsePolicy(document);
  if (policy.suspend) throw new InputError(`The policy ${policy.name} is suspended. Remove suspend to run it.`);
  if (flags.context && policy.clusters?.length)
    throw new InputError("It names its own clusters. Remove them, or --context.");
  const contexts = contextsOf({ clusters: flags.context ?? policy.clusters });
  await Promise.all(contexts.map((context) => session.clusters?.get(context)));
  const action = actionOf(policy, flags);
  if (!policy.confinedTo) {
    return contexts.map((context) =>
      submitting(session, context, async () =>
        withSpec(document, { action, clusters: context === undefined ? undefined : [context] }),
      ),
    );
  }
  if (flags.context && (flags.context.length > 1 || !session.clusters))
    throw new InputError("A SweepPolicy runs on one cluster: its own.");
  return [submitting(session, flags.context?.[0], async () => withSpec(document, { action }))];
}

/** As with kubectl, -n is the namespace of what names none, and must agree with what does. */
async function inNamespace(document: Document, { clusters }: Session, flags: RunFlags): Promise<Document> {
  const [given, ...more] = flags.namespace ?? [];
  const named = document?.metadata?.namespace;
  if (given && (document?.kind !== "SweepPolicy" || more.length > 0 || (named ?? given) !== given)) {
    throw new InputError(
      "-n is only for a SweepPolicy that names no namespace. The policy's own fields say where it looks.",
    );
  }
  if (document?.kind !== "SweepPolicy" || named) return document;
  const cluster = await clusters?.get(flags.context?.[0]);
  const [namespace] = given || !cluster ? [given] : await defaultNamespaces(cluster, {});
  return { ...document, metadata: { ...document.metadata, namespace } };
}

/** `--yes` answers the question that `approve` asks. It never makes a policy that reports delete. */
function actionOf({ action }: Policy, { dryRun, yes }: RunFlags): Policy["action"] {
  if (dryRun || action === "report") return "report";
  return yes || action === "delete" ? "delete" : "approve";
}
