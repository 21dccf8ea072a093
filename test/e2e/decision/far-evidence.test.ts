import { expect } from "vitest";
import { conditionalTtl, eventsAbout } from "../../support/custom-resources.ts";
import { defineKind } from "../../support/decision/custom-kinds.ts";
import { expectFates } from "../../support/decision/fates.ts";
import { OLD, persistentVolume } from "../../support/decision/objects.ts";
import { clusterRole, configMap, ownerReference, persistentVolumeClaim, pod, secret } from "../../support/objects.ts";
import { test } from "../../support/runners.ts";
import { test as watching } from "../../support/watching.ts";

const KEEP = { "kubesweep.dev/keep": "true" };
const ownedBy = (owner, options?) => ({ metadata: { ownerReferences: [ownerReference(owner, options)] } });

test("unused keeps a Secret that a custom resource in another namespace names", async ({
  runner,
  cluster,
  namespace,
}) => {
  const database = await defineKind(cluster, "Database");
  const neighbour = await cluster.createNamespace();
  await neighbour.apply(
    database.build("main", {}, { spec: { secretRef: { namespace: namespace.name, name: "shared" } } }),
  );
  await namespace.createMany([secret("shared", OLD), secret("dead", OLD)]);

  const { outcomes } = await runner.sweep(["unused", "-l", "app=old", "--older-than", "0s", "--yes"]);

  expect(outcomes).toEqual({ "Secret/shared": "kept: in-use", "Secret/dead": "deleted" });
});

test("pods keeps a dead pod whose claim would take a marked volume", async ({ runner, cluster, namespace }) => {
  const evicted = { status: { phase: "Failed", reason: "Evicted" } };
  const [owner] = await Promise.all(["owner", "plain"].map((name) => namespace.create(pod(name, {}, evicted))));
  await namespace.create(persistentVolumeClaim("data", {}, ownedBy(owner)));
  const volume = persistentVolume(namespace.name, {});
  const spec = {
    ...volume.spec,
    persistentVolumeReclaimPolicy: "Delete",
    claimRef: { namespace: namespace.name, name: "data" },
  };
  await cluster.create({ ...volume, metadata: { name: namespace.name, labels: KEEP }, spec });

  expect((await runner.sweep(["pods", "--yes"])).outcomes).toEqual({
    "Pod/owner": "kept: holds-kept",
    "Pod/plain": "deleted",
  });
});

test("keeps a role that another aggregates, though nothing else is planned", async ({ runner, cluster, namespace }) => {
  const labels = { suite: namespace.name };
  await cluster.createMany([
    clusterRole(`${namespace.name}-part`, { ...labels, into: namespace.name }),
    clusterRole(`${namespace.name}-dead`, labels),
    clusterRole(
      `${namespace.name}-whole`,
      {},
      { aggregationRule: { clusterRoleSelectors: [{ matchLabels: { into: namespace.name } }] } },
    ),
  ]);

  expect((await runner.sweep(["select", "-A", "-l", `suite=${namespace.name}`, "--yes"])).outcomes).toEqual({
    [`ClusterRole/${namespace.name}-part`]: "kept: in-use",
    [`ClusterRole/${namespace.name}-dead`]: "deleted",
  });
});

test("a marked dependent that gets the selector's label between two lists still keeps its owner", async ({
  runner,
  namespace,
  proxy,
}) => {
  const owner = await namespace.create(configMap("owner", OLD));
  await namespace.create(configMap("marked", KEEP, ownedBy(owner)));
  // Beside this many candidates, the second list is of only what the first lacks.
  await namespace.createMany(Array.from({ length: 1000 }, (_, index) => configMap(`old-${index}`, OLD)));
  const relabelled = proxy.intercept(
    ({ path, query }) => path.endsWith("/configmaps") && query.labelSelector !== "app=old",
    () => namespace.patch("ConfigMap", "marked", { metadata: { labels: OLD } }),
  );

  const { outcomes } = await runner.sweep(["select", "-l", "app=old", "--yes"]);

  expect(relabelled.hits).toBeGreaterThan(0);
  expect(outcomes).toMatchObject({ "ConfigMap/owner": "kept: holds-kept", "ConfigMap/old-0": "deleted" });
  expect(await namespace.names("ConfigMap", "app=old")).toEqual(["marked", "owner"]);
});

test("a child that is released while the plan waits is not reported as cascaded", async ({ runner, namespace }) => {
  const owner = await namespace.create(configMap("owner", OLD));
  await namespace.createMany([
    secret("chosen", OLD, ownedBy(owner, { controller: true })),
    secret("other", {}, ownedBy(owner)),
  ]);
  const run = await runner.plan({ rule: "select", selector: "app=old" });
  expect(run.report.counts.cascaded).toBe(2);

  for (const name of ["chosen", "other"])
    await namespace.patch("Secret", name, { metadata: { ownerReferences: null } });

  expect(await run.approve()).toEqual({ "ConfigMap/owner": "deleted", "Secret/chosen": "kept: controlled" });
  await expectFates(namespace, { live: ["Secret/chosen", "Secret/other"] });
});

watching(
  "a ConditionalTTL stays while it owns something marked, and saves what it takes",
  async ({ namespace, startService }) => {
    const owner = await namespace.create(conditionalTtl("owner", { ttl: "0s" }));
    await namespace.create(secret("owned", KEEP, ownedBy(owner)));
    const service = await startService(["serve"]);

    await expect
      .poll(() => eventsAbout(namespace, "owner", "DeleteBlocked"))
      .toMatchObject([{ message: expect.stringContaining("owned") }]);
    expect(await namespace.names("ConditionalTTL")).toEqual(["owner"]);

    await namespace.patch("Secret", "owned", { metadata: { labels: null } });
    await expect.poll(() => namespace.names("ConditionalTTL")).toEqual([]);
    await expect
      .poll(async () => (await service.api("GET", "/runs")).body)
      .toMatchObject([{ counts: { deleted: 1, cascaded: 1 } }]);
  },
);
