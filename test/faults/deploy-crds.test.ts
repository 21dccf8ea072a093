import { expect } from "vitest";
import { applyCrds, CHART } from "../e2e/deploy/release.ts";
import { test as base } from "../support/fixtures.ts";
import { builder, crd } from "../support/objects.ts";
import { startCluster } from "../testbed/cluster.ts";

/** On a cluster of its own, which has no CRDs from earlier tests. */
const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
  cluster: async ({}, use) => {
    const cluster = await startCluster();
    await use(cluster);
    await cluster.stop();
  },
});

const INSTALL = ["install", "kubesweep", CHART, "--namespace", "kubesweep", "--create-namespace"];

test("one command installs the chart with its CRDs, and an uninstall leaves those", async ({ cluster, helm }) => {
  const { code, stdout, stderr } = await helm(INSTALL);
  expect(code, stderr).toBe(0);
  expect(stdout).toContain("kubectl -n kubesweep exec deploy/kubesweep-api -- kubesweep pause");
  expect(await cluster.in("kubesweep").names("Deployment")).toEqual([
    "kubesweep-api",
    "kubesweep-watcher",
    "kubesweep-worker",
  ]);

  expect((await helm(["uninstall", "kubesweep", "--namespace", "kubesweep"])).code).toBe(0);
  expect(await cluster.names("CustomResourceDefinition")).toEqual([
    "clustersweeppolicies.kubesweep.dev",
    "conditionalttls.cleaner.vtex.io",
    "sweeppolicies.kubesweep.dev",
  ]);
});

test("it installs where another controller defined ConditionalTTL, and keeps its objects", async ({
  cluster,
  namespace,
  helm,
  kubectl,
}) => {
  await cluster.apply(crd("cleaner.vtex.io", "ConditionalTTL", { versions: ["v1alpha1"] }));
  const earlier = builder("cleaner.vtex.io/v1alpha1", "ConditionalTTL")("earlier", {}, { spec: { ttl: "48h" } });
  await expect.poll(() => namespace.create(earlier)).toBeDefined();

  await applyCrds(kubectl);
  const { code, stderr } = await helm([...INSTALL, "--skip-crds"]);
  expect(code, stderr).toBe(0);
  expect((await namespace.get("ConditionalTTL", "earlier")).spec.ttl).toBe("48h");
});
