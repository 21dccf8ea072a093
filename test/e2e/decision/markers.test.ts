import { expect } from "vitest";
import { expectFates } from "../../support/decision/fates.ts";
import { annotatedWith, OLD, ownedBy, SELECT } from "../../support/decision/objects.ts";
import { configMap, secret } from "../../support/objects.ts";
import { test } from "../../support/runners.ts";

const until = (date: string) => ({ "kubesweep.dev/keep-until": date });
const flux = (key: string, value: string) => ({ [`kustomize.toolkit.fluxcd.io/${key}`]: value });
const gardener = (value: string) => ({ "resources.gardener.cloud/keep-object": value });

/** The annotations and the labels of each object, by its name. */
const MARKED = {
  "future-label": [until("2020-01-01"), until("2999-01-01")],
  "future-annotation": [until("2999-01-01"), until("2020-01-01")],
  "flux-reconcile": [flux("reconcile", "disabled")],
  "flux-ssa": [flux("ssa", "Ignore")],
  "gardener-one": [gardener("1")],
};
const UNMARKED = {
  "both-past": [until("2020-01-01"), until("2021-01-01")],
  "flux-enabled": [flux("reconcile", "enabled")],
  "flux-merge": [flux("ssa", "Merge")],
  "gardener-zero": [gardener("0")],
};

test("each spelling of a marker keeps its object and that object's owner, and its opposite keeps neither", async ({
  runner,
  namespace,
}) => {
  for (const [name, [annotations, labels]] of Object.entries({ ...MARKED, ...UNMARKED })) {
    const owner = await namespace.create(configMap(`owner-${name}`, OLD));
    await namespace.createMany([
      configMap(name, { ...OLD, ...labels }, annotatedWith(annotations)),
      secret(name, labels, { metadata: { annotations, ...ownedBy(owner).metadata } }),
    ]);
  }
  const refsOf = (table: object) =>
    Object.keys(table).flatMap((name) => [`ConfigMap/${name}`, `ConfigMap/owner-${name}`, `Secret/${name}`]);

  const { outcomes } = await runner.sweep(SELECT);

  await expectFates(namespace, { live: refsOf(MARKED), gone: refsOf(UNMARKED) });
  for (const name of Object.keys(MARKED)) {
    expect(outcomes).toMatchObject({
      [`ConfigMap/${name}`]: "kept: keep-marker",
      [`ConfigMap/owner-${name}`]: "kept: holds-kept",
    });
  }
});
