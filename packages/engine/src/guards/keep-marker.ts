import type { Metadata } from "@kubesweep/kube";
import { parseDate } from "@kubesweep/policy";
import type { Evidence, Guard } from "../context.ts";

const KEEP = "kubesweep.dev/keep";
export const KEEP_UNTIL = "kubesweep.dev/keep-until";
const FLUX_PRUNE = "kustomize.toolkit.fluxcd.io/prune";

/** What users of other tools have already written to say "don't delete this". */
const OTHER_TOOLS: Record<string, RegExp> = {
  "helm.sh/resource-policy": /^keep$/i,
  "argocd.argoproj.io/sync-options": /(^|,)\s*(Prune|Delete)=(false|confirm)\s*(,|$)/i,
  [FLUX_PRUNE]: /^disabled$/i,
  "kapp.k14s.io/delete-strategy": /^orphan$/i,
  "cli-utils.sigs.k8s.io/on-remove": /^keep$/i,
  "client.lifecycle.config.k8s.io/deletion": /^detach$/i,
  "resources.gardener.cloud/keep-object": /^true$/i,
  "kluctl.io/skip-delete": /^true$/i,
  "action.timoni.sh/prune": /^disabled$/i,
};
const OTHER_MARKERS = Object.entries(OTHER_TOOLS);

export const MARKER_ANNOTATIONS = [KEEP, KEEP_UNTIL, ...Object.keys(OTHER_TOOLS)];

export const keepMarker: Guard = {
  reason: "keep-marker",
  keeps: ({ metadata }, context) => markerOn(metadata, context.now()),
};

export function markerOn(metadata: Metadata, now: number): Evidence | undefined {
  return otherToolsMarker(metadata) ?? ownMarker(metadata, now);
}

/** Whoever wrote `keep: "yes"`, or a date that doesn't parse, meant to keep the object. */
export function ownMarker({ labels, annotations }: Metadata, now: number): Evidence | undefined {
  const keep = [labels?.[KEEP], annotations?.[KEEP]].find((value) => value !== undefined && !/^false$/i.test(value));
  if (keep !== undefined) return marked(KEEP, keep);
  const date = annotations?.[KEEP_UNTIL] ?? labels?.[KEEP_UNTIL];
  if (date === undefined) return undefined;
  try {
    const until = parseDate(date.trim());
    return until > now ? { ...marked(KEEP_UNTIL, date), until } : undefined;
  } catch {
    return { message: `${marked(KEEP_UNTIL, date).message}, which is not a date` };
  }
}

export function otherToolsMarker({ labels, annotations }: Metadata): Evidence | undefined {
  for (const [key, pattern] of OTHER_MARKERS) {
    const values = [annotations?.[key], key === FLUX_PRUNE ? labels?.[key] : undefined];
    const value = values.find((text) => text !== undefined && pattern.test(text.trim()));
    if (value !== undefined) return marked(key, value);
  }
  return undefined;
}

function marked(key: string, value: string): Evidence {
  return { message: `marked ${key}=${value.slice(0, 80)}` };
}
