import type { Json } from "../../testbed/api.ts";
import { kindOf } from "../../testbed/client.ts";
import type { Namespace } from "../../testbed/cluster.ts";

/** The cluster in which a sample was taken. */
export interface SampleCluster {
  server: string;
  namespace: string;
  /** When its objects had been created, in epoch milliseconds. The run began about then. */
  seededAt: number;
  /** Those that were left when the sample was taken, owners first. */
  objects: Json[];
}

/** Turns JSON that names the sample's cluster into JSON that names the test's. */
export type Translate = (json: string) => string;

const TWO_DAYS_MS = 2 * 86_400_000;
const TIMES = /\b\d{13}\b|\d{4}-\d\d-\d\dT[\d:.]+Z/g;

/**
 * Creates a sample's objects again. The translation changes only what the two clusters can't share: the server, the
 * namespace, each object's UID, version and creation time, and the date, so that the run has only just begun.
 */
export async function recreateCluster(sample: SampleCluster, namespace: Namespace, server: string): Promise<Translate> {
  const names = new Map([
    [sample.server, server],
    [sample.namespace, namespace.name],
  ]);
  const rename = (json: string) => [...names].reduce((text, [old, now]) => text.replaceAll(old, now), json);

  const live = new Map<string, Json>();
  for (const { metadata, status: _, ...content } of sample.objects) {
    const { uid, resourceVersion: _version, creationTimestamp: _time, ...declared } = metadata;
    const object = JSON.parse(rename(JSON.stringify({ ...content, metadata: declared })));
    const created = (await namespace.apply(object, "deployer")).metadata;
    names.set(uid, created.uid);
    live.set(created.uid, created);
  }

  // Only now, because `prune` spares an object that is newer than its run.
  const seededAt = Date.now();
  const shift = (text: string) => {
    const time = text.endsWith("Z") ? Date.parse(text) : Number(text);
    if (Math.abs(time - sample.seededAt) > TWO_DAYS_MS) return text;
    const shifted = time + seededAt - sample.seededAt;
    if (!text.endsWith("Z")) return String(shifted);
    return new Date(shifted).toISOString().replace(/\.\d+/, (fraction) => (text.includes(".") ? fraction : ""));
  };
  const withLiveStamps = (_: string, value: Json) => {
    const object = live.get(value?.uid);
    if (!object) return value;
    const { resourceVersion, creationTimestamp } = object;
    const stamps = Object.entries({ resourceVersion, creationTimestamp, createdAt: creationTimestamp });
    return { ...value, ...Object.fromEntries(stamps.filter(([field]) => field in value)) };
  };
  // Times go first, since a random UID or name may hold digits that look like one.
  const translate: Translate = (json) => JSON.stringify(JSON.parse(rename(json.replace(TIMES, shift)), withLiveStamps));

  for (const object of sample.objects.filter(({ status }) => status)) {
    const status = JSON.parse(translate(JSON.stringify(object.status)));
    await namespace.patchStatus(kindOf(object), object.metadata.name, status);
  }
  return translate;
}
