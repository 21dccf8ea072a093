import type { Metadata } from "@kubesweep/kube";
import { parseDate } from "@kubesweep/policy";
import type { Marker } from "./node.ts";

const KEEP = "kubesweep.dev/keep";
export const KEEP_UNTIL = "kubesweep.dev/keep-until";

/** What Go's `strconv.ParseBool` reads as true. */
const TRUE = /^(1|t|true)$/i;

/** What users of other tools have already written to say "don't delete this". */
const OTHER_TOOLS = new Map<string, RegExp>([
  ["helm.sh/resource-policy", /^keep$/i],
  ["argocd.argoproj.io/sync-options", /(^|,)\s*(Prune|Delete)=(false|confirm)\s*(,|$)/i],
  ["kustomize.toolkit.fluxcd.io/prune", /^disabled$/i],
  ["kustomize.toolkit.fluxcd.io/reconcile", /^disabled$/i],
  ["kustomize.toolkit.fluxcd.io/ssa", /^ignore$/i],
  ["kapp.k14s.io/delete-strategy", /^orphan$/i],
  ["cli-utils.sigs.k8s.io/on-remove", /^keep$/i],
  ["client.lifecycle.config.k8s.io/deletion", /^detach$/i],
  ["resources.gardener.cloud/keep-object", TRUE],
  ["resources.gardener.cloud/mode", /^ignore$/i],
  ["kluctl.io/skip-delete", TRUE],
  ["action.timoni.sh/prune", /^disabled$/i],
]);

export const MARKER_KEYS = [KEEP, KEEP_UNTIL, ...OTHER_TOOLS.keys()];

/** Each counts as a label and as an annotation: whoever wrote it in the wrong place still meant it. */
export function markersIn({ annotations, labels }: Metadata): Marker[] | undefined {
  let markers: Marker[] | undefined;
  for (const fields of [annotations, labels]) {
    for (const key in fields) {
      const marker = markerOf(key, fields[key] as string);
      if (marker) markers = [...(markers ?? []), marker];
    }
  }
  return markers;
}

/** Whoever wrote `keep: "yes"`, or a date that doesn't parse, meant to keep the object. */
function markerOf(key: string, value: string): Marker | undefined {
  const keeps = key === KEEP ? !/^false$/i.test(value) : key === KEEP_UNTIL || OTHER_TOOLS.get(key)?.test(value.trim());
  if (!keeps) return undefined;
  const message = `marked ${key}=${value.slice(0, 80)}`;
  if (key !== KEEP_UNTIL) return { key, message };
  try {
    return { key, message, until: parseDate(value.trim()) };
  } catch {
    return { key, message: `${message}, which is not a date` };
  }
}

export function isOwnMarker({ key }: Marker): boolean {
  return key === KEEP || key === KEEP_UNTIL;
}

/** Of the markers that still hold, the one that holds longest. */
export function activeMarker(markers: Marker[] | undefined, now: number): Marker | undefined {
  const end = ({ until = Number.MAX_SAFE_INTEGER }: Marker): number => until;
  return markers?.filter((marker) => end(marker) > now).sort((a, b) => end(b) - end(a))[0];
}
