import fc from "fast-check";
import { expect, test } from "vitest";
import { builder } from "../../../test/support/objects.ts";
import { live, planOver } from "../../../test/support/pure-plan.ts";

const widget = builder("example.com/v1", "Widget");
const SETTINGS = { seed: 1, numRuns: 400 };

/** Owners and needs may point anywhere, so there are circles, shared dependents and objects that need their owners. */
const drawnCluster = fc.integer({ min: 1, max: 10 }).chain((size) => {
  const some = fc.uniqueArray(fc.nat(size - 1), { maxLength: 2 });
  const sometimes = (list) => fc.oneof(fc.constant([]), list);
  const drawn = fc.record({ isChosen: fc.boolean(), mark: fc.nat(6), owners: sometimes(some), needs: sometimes(some) });
  return fc.array(drawn, { minLength: size, maxLength: size });
});

function objectsOf(cluster) {
  return cluster.map(({ isChosen, mark, owners, needs }, index) => {
    const labels = { ...(isChosen && { app: "old" }), ...(mark === 0 && { "kubesweep.dev/keep": "true" }) };
    const spec = { widgetRefs: needs.map((other) => ({ name: `w${other}` })) };
    return live(widget(`w${index}`, labels, { spec }), ...owners.map((owner) => live(widget(`w${owner}`))));
  });
}

/** Kubernetes' collector, written without the graph: an object goes once all of its owners have. */
function collect(cluster, deleted) {
  const gone = new Set(deleted);
  for (let size = -1; size !== gone.size; ) {
    size = gone.size;
    cluster.forEach(({ owners }, index) => {
      if (owners.length > 0 && owners.every((owner) => gone.has(owner))) gone.add(index);
    });
  }
  return gone;
}

function isSafe(cluster, gone) {
  return cluster.every(({ mark, needs }, index) =>
    gone.has(index) ? mark !== 0 : !needs.some((other) => gone.has(other)),
  );
}

const withFate = (fates, ...wanted) =>
  Object.keys(fates).flatMap((uid) => (wanted.includes(fates[uid]) ? Number(uid.slice("Widget/w".length)) : []));

test("exactly the planned and the cascaded go, and nothing that is marked or that a survivor needs", () =>
  fc.assert(
    fc.asyncProperty(drawnCluster, async (cluster) => {
      const { fates } = await planOver(objectsOf(cluster));
      const gone = collect(cluster, withFate(fates, "planned"));
      expect(new Set(withFate(fates, "planned", "cascaded"))).toEqual(gone);
      expect(isSafe(cluster, gone)).toBe(true);
    }),
    SETTINGS,
  ));

test("where no object has two owners, no safe plan deletes more", () =>
  fc.assert(
    fc.asyncProperty(drawnCluster, async (drawn) => {
      const cluster = drawn.map((object) => ({ ...object, owners: object.owners.slice(0, 1) }));
      const planned = withFate((await planOver(objectsOf(cluster))).fates, "planned");
      const chosen = cluster.flatMap(({ isChosen }, index) => (isChosen ? index : []));
      const subsets = Array.from({ length: 2 ** chosen.length }, (_, bits) =>
        chosen.filter((_, at) => bits & (1 << at)),
      );
      const safe = subsets.filter((subset) => isSafe(cluster, collect(cluster, subset)));
      expect(new Set(planned)).toEqual(new Set(safe.flat()));
    }),
    SETTINGS,
  ));

test("the order of the objects makes no difference, and deciding again changes nothing", () =>
  fc.assert(
    fc.asyncProperty(drawnCluster, async (cluster) => {
      const objects = objectsOf(cluster);
      const plan = await planOver(objects);
      expect((await planOver(objects.toReversed())).fates).toEqual(plan.fates);
      expect((await planOver(objects, {}, { before: plan.entries })).fates).toEqual(plan.fates);
    }),
    SETTINGS,
  ));

test("follows a chain of 20,000 owners, and one of as many needs", async () => {
  const chain = (link) =>
    Array.from({ length: 20_000 }, (_, index) => ({ isChosen: true, mark: 1, owners: [], needs: [], ...link(index) }));
  const owning = chain((index) => ({ owners: index > 0 ? [index - 1] : [], mark: 19_999 - index }));
  const needing = chain((index) => ({ needs: [index + 1], mark: index }));
  for (const cluster of [owning, needing]) expect((await planOver(objectsOf(cluster))).planned).toBe(0);
});
