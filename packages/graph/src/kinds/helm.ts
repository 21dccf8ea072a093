import { gunzipSync } from "node:zlib";
import { groupOf, type KubeObject } from "@kubesweep/kube";
import { eachDocument } from "@kubesweep/manifest";
import type { Deployer, Edge, Facts } from "../node.ts";
import type { Address } from "../ref.ts";
import { itemsOf } from "./edges.ts";
import type { Body, Subset } from "./profile.ts";

/** An object in a release's stored manifest. */
export interface Released extends Address {
  /** Helm reads `resource-policy` in the manifest, not on the live object. */
  survivesUninstall: boolean;
}

/** A pending record belongs to a deploy that is under way. */
const LIVE = ["deployed", "pending-install", "pending-upgrade", "pending-rollback"];
const LARGEST_RECORD_BYTES = 128 * 2 ** 20;

export function helmReleaseOf(annotations: Record<string, string> | undefined): Deployer | undefined {
  const name = annotations?.["meta.helm.sh/release-name"];
  return name ? { tool: "Helm", namespace: annotations["meta.helm.sh/release-namespace"], name } : undefined;
}

export function helmRecordFacts({ metadata: { labels } }: KubeObject): Facts | undefined {
  if (labels?.owner !== "helm") return undefined;
  const isEssential = LIVE.includes(labels.status ?? "");
  return { readBy: `Helm, as ${isEssential ? `the ${labels.status}` : "a"} record of a release`, isEssential };
}

/** The identities in a record, which is a Secret or a ConfigMap. Undefined if it can't be decoded. */
export function readHelmRecord(record: Body): { objects: Released[]; hooks: Released[] } | undefined {
  try {
    const encoded = record.kind === "Secret" ? atob(record.data.release) : record.data.release;
    const json = gunzipSync(Buffer.from(encoded, "base64"), { maxOutputLength: LARGEST_RECORD_BYTES });
    const { manifest = "", hooks } = JSON.parse(json.toString());
    const objectsIn = (text: string): Released[] =>
      [...eachDocument(text, "a Helm record", "last-wins")].flatMap(({ value }) =>
        released(value as Body, record.metadata.namespace),
      );
    // Each name is a slice that would keep the whole manifest alive, its Secrets included.
    return structuredClone({
      objects: objectsIn(manifest),
      hooks: itemsOf(hooks).flatMap((hook) => objectsIn(hook.manifest)),
    });
  } catch {
    return undefined;
  }
}

function released(object: Body, home: string | undefined): Released[] {
  const { apiVersion = "", kind = "", metadata, items } = object;
  if (kind.endsWith("List") && Array.isArray(items))
    return itemsOf(items).flatMap((item) => released(item as Body, home));
  if (!metadata?.name) return [];
  const survivesUninstall = /^\s*keep\s*$/i.test(metadata.annotations?.["helm.sh/resource-policy"] ?? "");
  return [
    {
      group: groupOf(apiVersion),
      kind,
      namespace: metadata.namespace || home,
      name: String(metadata.name),
      survivesUninstall,
    },
  ];
}

export const HELM_RECORDS: Subset = {
  name: "Helm records",
  labelSelector: `owner=helm,status in (${LIVE.join(",")})`,
  readsBody: true,
  facts(record) {
    const { namespace, labels } = record.metadata;
    const content = readHelmRecord(record);
    const declared = [...(content?.objects ?? []), ...(content?.hooks ?? [])];
    return {
      recordOf: { tool: "Helm", namespace, name: labels?.name ?? "", isUnreadable: !content },
      edges: declared.map((to): Edge => ({ type: "declares", field: "manifest", to })),
    };
  },
};
