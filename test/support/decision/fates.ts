import { expect } from "vitest";
import type { Json } from "../../testbed/api.ts";
import type { Client } from "../../testbed/client.ts";
import { uniqueName } from "../../testbed/identities.ts";
import { configMap, secret } from "../objects.ts";
import { ownedBy } from "./objects.ts";

/** Longer than any chain of owners in these tests, so that a cascade which began earlier also ends earlier. */
const SENTINEL_DEPTH = 8;

/** Waits for a cascade of its own to pass through Kubernetes' collector. Only then does "it still exists" prove much. */
export async function settle(namespace: Client): Promise<void> {
  const chain = [await namespace.create(configMap(uniqueName("sentinel")))];
  while (chain.length < SENTINEL_DEPTH) {
    const build = chain.length % 2 === 0 ? configMap : secret;
    chain.push(await namespace.create(build(uniqueName("sentinel"), {}, ownedBy(chain.at(-1)))));
  }
  await namespace.delete("ConfigMap", chain[0].metadata.name);
  const { kind, metadata } = chain.at(-1);
  await expect.poll(() => namespace.get(kind, metadata.name), { interval: 10 }).toBeUndefined();
}

async function statesOf(client: Client, refs: string[]): Promise<Record<string, string>> {
  const states = refs.map(async (ref) => {
    const slash = ref.lastIndexOf("/");
    const object = await client.get(ref.slice(0, slash), ref.slice(slash + 1));
    if (!object) return [ref, "gone"];
    return [ref, object.metadata.deletionTimestamp ? "terminating" : "live"];
  });
  return Object.fromEntries(await Promise.all(states));
}

const all = (refs: string[], state: string) => Object.fromEntries(refs.map((ref) => [ref, state]));

/** What is so once the controllers have settled. Each entry is `Kind/name`, or `group/version/Kind/name`. */
export async function expectFates(
  namespace: Client,
  { live = [], gone = [] }: { live?: string[]; gone?: string[] },
): Promise<void> {
  await expect.poll(() => statesOf(namespace, gone)).toEqual(all(gone, "gone"));
  await settle(namespace);
  expect(await statesOf(namespace, live)).toEqual(all(live, "live"));
}

/** The report's row for `Kind/name`. */
export function rowOf(report: Json, ref: string): Json {
  return report?.objects?.find(({ kind, name }) => `${kind}/${name}` === ref);
}

/** Matches a kept row whose message holds all of `words`. */
export function keptFor(reason: string, ...words: string[]): Json {
  return { outcome: "kept", reason, message: naming(...words) };
}

/** Matches a text that holds all of `words`, in any order. */
export function naming(...words: string[]): Json {
  const literal = (word: string) => word.replace(/[^\w\s/-]/g, "\\$&");
  return expect.stringMatching(new RegExp(words.map((word) => `(?=.*${literal(word)})`).join(""), "s"));
}

/** Waits until controllers have made this many objects, and returns each as `Kind/name`. */
export async function made(namespace: Client, kind: string, selector: string, count = 1): Promise<string[]> {
  await expect.poll(() => namespace.names(kind, selector)).toHaveLength(count);
  return (await namespace.names(kind, selector)).map((name) => `${kind}/${name}`);
}

/** Waits until the controller of a StatefulSet has made its first claim, and has set itself as the owner. */
export async function untilClaimIsOwned(namespace: Client, set: string): Promise<void> {
  await expect
    .poll(async () => (await namespace.get("PersistentVolumeClaim", `data-${set}-0`))?.metadata.ownerReferences)
    .toMatchObject([{ kind: "StatefulSet", name: set }]);
}

export async function phaseOf(client: Client, namespace: string): Promise<string> {
  return (await client.get("Namespace", namespace))?.status.phase ?? "Gone";
}

/** Puts a finalizer on an object, and returns the function that takes it off. */
export async function holdWithFinalizer(client: Client, kind: string, name: string, finalizer: string) {
  await client.patch(kind, name, { metadata: { finalizers: [finalizer] } });
  return async () => {
    if (await client.get(kind, name)) await client.patch(kind, name, { metadata: { finalizers: null } });
  };
}
