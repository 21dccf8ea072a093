import { matchesGlob } from "@kubesweep/policy";
import type { ConditionalTtl } from "./schema.ts";

const TIME_LIMIT_MS = 10_000;
const IN_CLUSTER = /\.svc(\.cluster\.local\.?)?$/;

/** Why a worker won't send to this URL, if it won't: whoever writes a ConditionalTTL would choose where it connects. */
export function sinkRefusal(sink: string, allowed: string[]): string | undefined {
  const url = URL.canParse(sink) ? new URL(sink) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    return "cloudEventSink must be an http or https URL with no user name or password.";
  }
  if (IN_CLUSTER.test(url.hostname) || allowed.some((origin) => matchesGlob(origin, url.origin))) return undefined;
  return `${url.origin} is not an in-cluster Service (*.svc). Start the workers with --allow-sink ${url.origin}.`;
}

/** One attempt at a binary-mode CloudEvent. Its id is the same on every attempt. Returns why it failed, if it did. */
export async function deliver(
  sink: string,
  { metadata: { namespace, name, uid }, status }: ConditionalTtl,
): Promise<string | undefined> {
  try {
    const response = await fetch(sink, {
      method: "POST",
      headers: {
        "content-type": "application/json",
        "ce-specversion": "1.0",
        "ce-id": uid,
        "ce-type": "conditionalTTL.deleted",
        "ce-source": "cleaner.vtex.io/finalizer",
        "ce-time": status?.evaluationTime ?? "",
      },
      body: JSON.stringify({ name, namespace, targets: status?.targets ?? [] }),
      redirect: "manual",
      signal: AbortSignal.timeout(TIME_LIMIT_MS),
    });
    await response.body?.cancel();
    return response.ok ? undefined : `the sink answered HTTP ${response.status}`;
  } catch (error) {
    const { cause, message } = error as Error;
    return (cause instanceof Error && cause.message) || message;
  }
}
