import pMap from "p-map";
import { expect } from "vitest";
import type { Json } from "../../testbed/api.ts";
import type { Namespace } from "../../testbed/cluster.ts";
import { settle } from "./fates.ts";
import type { Tree } from "./forest.ts";

/** The objects of a namespace, each as `Kind/name`, by UID. */
export type Census = Map<string, string>;

export const WENT = ["deleted", "gone", "cascaded"];

const refOf = ({ kind, name }: Json): string => `${kind}/${name}`;

export async function takeCensus(namespace: Namespace, kinds: string[]): Promise<Census> {
  const lists = kinds.map(async (kind) =>
    (await namespace.list(kind)).map(({ metadata: { uid, name } }) => [uid, `${kind.split("/").at(-1)}/${name}`]),
  );
  return new Map((await Promise.all(lists)).flat() as [string, string][]);
}

/** The last row about each object. One that only says "not reached", or "already on its way", replaces none. */
export function lastRows(reports: Json[]): Json[] {
  const rows = reports.flatMap(({ objects }) => objects);
  const telling = rows.filter(({ outcome, reason }) => outcome !== "planned" && reason !== "terminating");
  return [...new Map(telling.map((row) => [row.uid, row])).values()];
}

/** Exactly what the rows say went is gone, and all that is marked or kept exists. Returns what is gone. */
export async function expectWholeTruth(
  namespace: Namespace,
  { forest, kinds, before, rows }: { forest: Tree[]; kinds: string[]; before: Census; rows: Json[] },
): Promise<string[]> {
  const missing = async () => {
    const now = await takeCensus(namespace, kinds);
    return [...before].flatMap(([uid, ref]) => (now.has(uid) ? [] : [ref])).sort();
  };
  // Controllers replace what is deleted from under them, and those objects were never part of the forest.
  const ofForest = rows.filter(({ uid }) => before.has(uid));
  const reportedAs = (...outcomes: string[]) => ofForest.filter((row) => outcomes.includes(row.outcome)).map(refOf);
  const went = reportedAs(...WENT).sort();

  await expect.poll(missing).toEqual(expect.arrayContaining(went));
  await settle(namespace);
  const gone = await missing();

  const marked = forest.flat().flatMap((node) => (node.marker ? refOf(node) : []));
  expect({
    markedButGone: marked.filter((ref) => gone.includes(ref)),
    keptButGone: reportedAs("kept").filter((ref) => gone.includes(ref)),
    goneButUnreported: gone.filter((ref) => !went.includes(ref)),
    failed: reportedAs("failed"),
  }).toEqual({ markedButGone: [], keptButGone: [], goneButUnreported: [], failed: [] });
  return gone;
}

/** A sample in which nothing is kept or nothing cascades would satisfy the invariant and prove nothing. */
export function expectEveryOutcome(rows: Json[]): void {
  const seen = new Set(rows.map(({ outcome, reason }) => (outcome === "kept" ? reason : outcome)));
  const expected = ["deleted", "cascaded", "keep-marker", "holds-kept", "in-use", "controlled"];
  expect([...seen]).toEqual(expect.arrayContaining(expected));
}

/** Asks about every object, and returns those that this SweepPolicy is said to take. */
export async function foretell(library: Json, namespace: Namespace, before: Census, policy: string): Promise<string[]> {
  const ask = async (ref: string) => {
    const [kind, name] = ref.split("/");
    const { claims } = await library.explain({ kind, name, namespace: namespace.name });
    const claim = claims.find(({ by }) => by === `SweepPolicy/${namespace.name}/${policy}`);
    // A marker that runs out in 2999 lets a run of that time take the object.
    return claim?.verdict === "takes" && claim.at < "2999" ? [ref] : [];
  };
  return (await pMap(before.values(), ask, { concurrency: 8 })).flat().sort();
}
