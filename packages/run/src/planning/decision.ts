import { type EvidenceRequest, type Freshness, type Node, readEvidence, withLookUps } from "@kubesweep/graph";
import { type Decision, decide, describe, type Entry, evidenceFor } from "@kubesweep/plan";
import type { RunContext } from "../scope/setup.ts";

export interface Deciding extends Pick<Freshness, "notBefore" | "contentsNotBefore"> {
  kindsNotBefore?: number;
  /** The wanted objects that were found in scope. */
  found?: Node[];
  listed?: EvidenceRequest["listed"];
  /** Decides as of this time, in place of the present. */
  at?: number;
}

/** Kubernetes' timestamps have whole seconds. */
const ROUNDING_MS = 1000;

/** Reads the evidence for some entries and decides over it. `freshUntil` is on this process's clock. */
export async function readAndDecide(
  context: RunContext,
  entries: Entry[],
  { found, listed, at, ...times }: Deciding,
): Promise<Decision & { freshUntil: number }> {
  const { own, request, policy, scope } = context;
  const asked = { ...evidenceFor(entries, context, found), listed };
  // The watcher and ConditionalTTLs start runs by the hundred. What goes with a candidate is never older than it.
  const isFrequent = request.origin && (request.narrow || request.recorded) && policy.action !== "approve";
  const newest = isFrequent
    ? asked.roots.reduce((time, { createdAt }) => Math.max(time, Date.parse(createdAt)), 0)
    : undefined;
  const emptyNotBefore = newest && Math.min(newest + ROUNDING_MS + Date.now() - own.now(), times.notBefore);
  const { graph, freshUntil } = await readEvidence(context, asked, {
    ...times,
    kindsNotBefore: times.kindsNotBefore ?? times.notBefore,
    emptyNotBefore,
  });

  const { lookUps } = graph;
  const selector = policy.selector ?? scope.lists[0]?.selector;
  const decision = await withLookUps(
    context,
    lookUps,
    () => decide(graph, entries, { ...context, now: at ?? own.now(), lookUps, found }),
    (object) => describe(object, context, selector),
  );
  return { ...decision, freshUntil };
}
