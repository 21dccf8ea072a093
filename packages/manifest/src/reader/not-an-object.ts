import { basename } from "node:path";
import { UNRENDERED } from "./syntax-error.ts";

/** Recognises what tools keep, or print, beside their manifests, and says how to get the manifest instead. */
export function whyNotAnObject(fields: Record<string, unknown>, source: string): string | undefined {
  const { apiVersion, kind } = fields;
  const fileName = (): string => basename(source).toLowerCase();
  if (
    (typeof apiVersion === "string" && apiVersion.startsWith("kustomize.config.k8s.io/")) ||
    (apiVersion === undefined && (kind === "Kustomization" || fileName().startsWith("kustomization")))
  ) {
    return "this is a kustomization, not its output; render it first: kubectl kustomize FOLDER | kubesweep prune -f -";
  }
  if (kind !== undefined) return undefined;
  if (fileName() === "chart.yaml" || fileName() === "values.yaml") return UNRENDERED;
  if ("Pulled" in fields || "Digest" in fields) {
    return "Helm printed its Pulled: and Digest: lines for an OCI chart here; remove them, or helm pull the chart first";
  }
  if ("NAME" in fields || "REVISION" in fields) {
    return "this is Helm's summary of a release; use helm template or helm get manifest";
  }
  return undefined;
}
