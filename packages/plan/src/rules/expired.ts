import type { Metadata } from "@kubesweep/kube";
import { InputError, parseDate, parseDuration } from "@kubesweep/policy";
import type { Rule } from "../context.ts";

interface Expiry {
  /** Infinite for never. */
  at: number;
  message: string;
}

type Reader = (value: string, metadata: Metadata) => Expiry;

const NEVER: Expiry = { at: Number.POSITIVE_INFINITY, message: "never expires" };
const REFRESHED_AT = "k8s-ttl-controller.twin.sh/refreshed-at";

const date: Reader = (value) => ({ at: parseDate(value), message: `expiry date ${value} passed` });

function ttl(value: string, { creationTimestamp }: Metadata, from = Date.parse(creationTimestamp)): Expiry {
  return { at: from + parseDuration(value), message: `TTL ${value} passed` };
}

const ANNOTATIONS: Record<string, Reader> = {
  "kubesweep.dev/ttl": ttl,
  "kubesweep.dev/expires": date,
  "janitor/ttl": (value, metadata) =>
    value === "forever" || parseDuration(value) === 0 ? NEVER : ttl(value, metadata),
  "janitor/expires": date,
  "k8s-ttl-controller.twin.sh/ttl": (value, metadata) => {
    const refreshed = metadata.annotations?.[REFRESHED_AT];
    const created = Date.parse(metadata.creationTimestamp);
    return ttl(value, metadata, refreshed === undefined ? created : Math.max(created, parseDate(refreshed)));
  },
};

const LABELS: Record<string, Reader> = {
  "cleanup.kyverno.io/ttl": (value, metadata) => (/^\d{4}-/.test(value) ? date : ttl)(value, metadata),
};

export const EXPIRY_ANNOTATIONS = [...Object.keys(ANNOTATIONS), REFRESHED_AT];

const SOURCES = [
  ...Object.entries(ANNOTATIONS).map(([key, read]) => ({ field: "annotations" as const, key, read })),
  ...Object.entries(LABELS).map(([key, read]) => ({ field: "labels" as const, key, read })),
];

/** Past the TTL or date that it carries, the latest if it has several, or else past the policy's default. */
export const expired: Rule = {
  isSelfEvident: true,
  judge({ metadata }, { policy }) {
    let latest: Expiry | undefined;
    for (const { field, key, read } of SOURCES) {
      const value = metadata[field]?.[key];
      if (value === undefined) continue;
      try {
        const expiry = read(value.trim(), metadata);
        if (!latest || expiry.at > latest.at) latest = expiry;
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        return { is: "kept", reason: "bad-ttl", message: `${key}: ${error.message}` };
      }
    }
    const isAuthorsWish = latest !== undefined;
    if (!latest && policy.defaultTtl !== undefined) {
      latest = { at: ttl(policy.defaultTtl, metadata).at, message: `default TTL ${policy.defaultTtl} passed` };
    }
    if (!latest || latest === NEVER) return undefined;
    return { is: "garbage", reason: "expired", message: latest.message, dueAt: latest.at, isAuthorsWish };
  },
};
