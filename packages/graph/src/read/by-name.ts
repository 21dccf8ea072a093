import { findResource, getObject, hasCode, type KubeObject, type Resource, sameKind } from "@kubesweep/kube";
import pMap from "p-map";
import { nodeOf, wholeNodeOf } from "../describe.ts";
import type { Answer, LookUps, Question } from "../look-ups.ts";
import type { Node } from "../node.ts";
import type { Gap } from "../ref.ts";
import { gapFrom } from "./gaps.ts";
import type { Reader } from "./reader.ts";

/** Calls a pure function until every object that it looks up has been read. `describe` makes a node from metadata. */
export async function withLookUps<T>(
  reader: Reader,
  lookUps: LookUps,
  decide: () => T,
  describe: (object: KubeObject) => Node = nodeOf,
): Promise<T> {
  for (;;) {
    const result = decide();
    const { open } = lookUps;
    if (open.length === 0) return result;
    const read = async (question: Question): Promise<void> => {
      const { object, gap } = await readByName(reader, question);
      const answer: Answer = { gap, node: object && (question.readsBody ? wholeNodeOf(object) : describe(object)) };
      lookUps.answer(question, answer);
    };
    await pMap(open, read, { concurrency: reader.own.connection.concurrency });
  }
}

/** A live read. With neither an object nor a gap, the server has proved it absent. */
export async function readByName(
  { own, cluster, signal }: Reader,
  question: Question,
): Promise<{ object?: KubeObject; gap?: Gap }> {
  const { group, kind, readsBody } = question;
  const resource: Resource | undefined = await findResource(own, (served) => sameKind(served, question));
  if (!resource) return { gap: { group, kind, reason: "unavailable", message: `the kind ${kind} is not served` } };
  const options = { metadataOnly: !readsBody, signal };
  try {
    const object = await getObject(own, resource, question, options).catch((error) => {
      if (!hasCode(error, 403) || own.impersonated === cluster.impersonated) throw error;
      return getObject(cluster, resource, question, options);
    });
    return { object };
  } catch (error) {
    return { gap: gapFrom(error, resource) };
  }
}
