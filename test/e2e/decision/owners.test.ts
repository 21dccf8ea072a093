import { expect } from "vitest";
import { expectFates, keptFor, made, rowOf, untilClaimIsOwned } from "../../support/decision/fates.ts";
import {
  annotatedWith,
  controlledBy,
  KEEP,
  mounting,
  OLD,
  ownedBy,
  PRUNE,
  SELECT,
  withOwnedClaim,
} from "../../support/decision/objects.ts";
import { configMap, deployment, pod, secret, statefulSet } from "../../support/objects.ts";
import { manifest, onBothRunners, test } from "../../support/runners.ts";

const RULES = { prune: ["prune", "-f", "-"], expired: ["expired"], select: ["select", "--kinds", "sts"] };

onBothRunners((test) => {
  test("a StatefulSet stays under every rule while a claim that it would destroy is marked", async ({
    runner,
    namespace,
  }) => {
    const pastItsTtl = annotatedWith({ "kubesweep.dev/expires": "2020-01-01" });
    for (const [rule, command] of Object.entries(RULES)) {
      const [ledger, cache, wanted] = [`ledger-${rule}`, `cache-${rule}`, configMap(`wanted-${rule}`, { rule })];
      await namespace.createMany([
        withOwnedClaim(ledger, { rule }, pastItsTtl.metadata),
        statefulSet(cache, { rule }, pastItsTtl),
        wanted,
      ]);
      await untilClaimIsOwned(namespace, ledger);
      await namespace.patch("PersistentVolumeClaim", `data-${ledger}-0`, annotatedWith(KEEP));

      const input = rule === "prune" ? manifest(wanted) : "";
      const { code, report } = await runner.sweep([...command, "-l", `rule=${rule}`, "--yes"], input);

      await expectFates(namespace, {
        live: [`StatefulSet/${ledger}`, `PersistentVolumeClaim/data-${ledger}-0`, `Pod/${ledger}-0`],
        gone: [`StatefulSet/${cache}`, `Pod/${cache}-0`],
      });
      expect(code).toBe(0);
      const row = rowOf(report, `StatefulSet/${ledger}`);
      expect(row).toMatchObject(keptFor("holds-kept", `data-${ledger}-0`, "marked"));
      expect(row.liftedBy).toBeUndefined();
    }
  });
});

test("--include volumes lets an owner take its claims, but no marked claim and no other claim", async ({
  runner,
  namespace,
}) => {
  await namespace.createMany([withOwnedClaim("plain", OLD), withOwnedClaim("marked", OLD)]);
  await Promise.all(["plain", "marked"].map((set) => untilClaimIsOwned(namespace, set)));
  await namespace.patch("PersistentVolumeClaim", "data-marked-0", annotatedWith(KEEP));
  const { spec } = await namespace.get("PersistentVolumeClaim", "data-plain-0");
  await namespace.create({
    apiVersion: "v1",
    kind: "PersistentVolumeClaim",
    metadata: { name: "loose", labels: OLD },
    spec,
  });
  const plain = ["StatefulSet/plain", "PersistentVolumeClaim/data-plain-0"];
  const others = ["StatefulSet/marked", "PersistentVolumeClaim/data-marked-0", "PersistentVolumeClaim/loose"];

  const { report } = await runner.sweep(SELECT);

  await expectFates(namespace, { live: [...plain, ...others] });
  expect(rowOf(report, "StatefulSet/plain")).toMatchObject({
    ...keptFor("holds-kept", "data-plain-0"),
    liftedBy: "--include volumes",
  });

  const { outcomes } = await runner.sweep([...SELECT, "--include", "volumes"]);

  await expectFates(namespace, { live: others, gone: plain });
  expect(outcomes).toMatchObject({
    "StatefulSet/plain": "deleted",
    "PersistentVolumeClaim/data-plain-0": "cascaded",
    "StatefulSet/marked": "kept: holds-kept",
    "PersistentVolumeClaim/loose": "kept: protected-kind",
  });
});

test("a pruned owner stays while an unrelated pod mounts its Secret, labelled or not", async ({
  runner,
  namespace,
}) => {
  const [seen, unseen, dead] = await Promise.all(
    ["seen", "unseen", "dead"].map((name) => namespace.create(deployment(name, OLD))),
  );
  await namespace.createMany([
    configMap("wanted", OLD),
    secret("seen", OLD, ownedBy(seen)),
    secret("unseen", {}, controlledBy(unseen)),
    secret("dead", OLD, ownedBy(dead)),
    pod("unrelated", {}, mounting("Secret/seen", "Secret/unseen")),
  ]);

  const { code, report, outcomes } = await runner.sweep(PRUNE, manifest(configMap("wanted")));

  await expectFates(namespace, {
    live: ["Deployment/seen", "Secret/seen", "Deployment/unseen", "Secret/unseen"],
    gone: ["Deployment/dead", "Secret/dead"],
  });
  expect(code).toBe(0);
  expect(rowOf(report, "Deployment/seen")).toMatchObject(keptFor("holds-kept", "Secret/", "seen"));
  expect(rowOf(report, "Deployment/unseen")).toMatchObject(keptFor("holds-kept", "Secret/", "unseen"));
  expect(rowOf(report, "Secret/seen")).toMatchObject(keptFor("in-use", `Pod/${namespace.name}/unrelated`));
  expect(outcomes).not.toHaveProperty(["Secret/unseen"]);
});

test("a marker holds its owners at any depth, and an owner that stays holds what it needs", async ({
  runner,
  namespace,
}) => {
  for (const [name, labels] of Object.entries({ held: KEEP, dead: {} })) {
    const template = mounting(`ConfigMap/${name}-settings`);
    const root = await namespace.create(deployment(name, OLD, { spec: { template } }));
    const middle = await namespace.create(configMap(`${name}-middle`, {}, controlledBy(root)));
    const lower = await namespace.create(secret(`${name}-lower`, {}, ownedBy(middle)));
    await namespace.createMany([configMap(`${name}-leaf`, labels, ownedBy(lower)), configMap(`${name}-settings`, OLD)]);
  }
  const tree = (name: string) => [
    `Deployment/${name}`,
    `Secret/${name}-lower`,
    ...["middle", "leaf", "settings"].map((part) => `ConfigMap/${name}-${part}`),
  ];

  const { report } = await runner.sweep(SELECT);

  await expectFates(namespace, { live: tree("held"), gone: tree("dead") });
  expect(rowOf(report, "Deployment/held")).toMatchObject(keptFor("holds-kept", "held-leaf"));
  expect(rowOf(report, "ConfigMap/held-settings")).toMatchObject(keptFor("in-use"));
  expect(rowOf(report, "ConfigMap/dead-leaf")).toMatchObject({ outcome: "cascaded", with: { name: "dead" } });
});

test("a dependent goes only with the last of its owners, and owners in a circle go together", async ({
  runner,
  namespace,
}) => {
  const create = (name: string, labels = {}, extra = {}) => namespace.create(configMap(name, labels, extra));
  const [first, second, survivor] = await Promise.all([create("first", OLD), create("second", OLD), create("live")]);
  await namespace.createMany([
    secret("shared", {}, ownedBy(first, survivor)),
    secret("shared-marked", KEEP, ownedBy(first, survivor)),
    secret("of-both", {}, ownedBy(first, second)),
  ]);
  const head = await create("head", OLD);
  await namespace.patch("ConfigMap", "head", ownedBy(await create("tail", {}, ownedBy(head))));

  const { outcomes } = await runner.sweep(SELECT);

  await expectFates(namespace, {
    live: ["ConfigMap/live", "Secret/shared", "Secret/shared-marked"],
    gone: Object.keys(outcomes),
  });
  expect(outcomes).toEqual({
    "ConfigMap/first": "deleted",
    "ConfigMap/second": "deleted",
    "Secret/of-both": "cascaded",
    "ConfigMap/head": "deleted",
    "ConfigMap/tail": "cascaded",
  });
});

test("with --cascade orphan an owner goes alone, and the pods that it leaves keep their config", async ({
  runner,
  namespace,
}) => {
  const owner = await namespace.create(deployment("web", OLD, { spec: { template: mounting("ConfigMap/mounted") } }));
  await namespace.createMany([
    secret("marked", KEEP, ownedBy(owner)),
    secret("plain", {}, ownedBy(owner)),
    configMap("mounted", OLD),
    configMap("dead", OLD),
  ]);
  const pods = await made(namespace, "Pod", "workload=web");

  const { report, outcomes } = await runner.sweep([...SELECT, "--cascade", "orphan"]);

  await expectFates(namespace, {
    live: ["Secret/marked", "Secret/plain", "ConfigMap/mounted", ...pods],
    gone: ["Deployment/web", "ConfigMap/dead"],
  });
  expect(outcomes).toEqual({
    "Deployment/web": "deleted",
    "ConfigMap/dead": "deleted",
    "ConfigMap/mounted": "kept: in-use",
  });
  expect(report.counts.cascaded).toBe(0);
});
