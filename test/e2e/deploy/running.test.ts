import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { builder, configMap } from "../../support/objects.ts";
import { remote, test } from "./release.ts";

const clusterPolicy = builder("kubesweep.dev/v1alpha1", "ClusterSweepPolicy");
const tenantPolicy = builder("kubesweep.dev/v1alpha1", "SweepPolicy");
const conditionalTtl = builder("cleaner.vtex.io/v1alpha1", "ConditionalTTL");

test("the chart's pods collect, watch, pause, restore and serve a tenant on no more than their own rights", async ({
  cluster,
  namespace,
  release,
  helm,
  home,
}) => {
  // Without the wildcard, which would hide a missing rule of the chart's own.
  const values = {
    rbac: { collect: [{ apiGroups: [""], resources: ["services"] }] },
    tenants: { namespaces: [namespace.name] },
  };
  await release.deploy(values);
  const { watcher, worker, api } = await release.startAll();
  const service = builder("v1", "Service", () => ({ spec: { type: "ExternalName", externalName: "shop.invalid" } }));
  const services = () => namespace.names("Service");

  await namespace.createMany([service("old", { app: "shop" }), service("live")]);
  const collected = await remote(api, "select", "-n", namespace.name, "-l", "app=shop", "--yes", "-o", "json");
  expect(collected.code, collected.stderr).toBe(0);
  expect(await services()).toEqual(["live"]);

  const restore = () => remote(api, "restore", JSON.parse(collected.stdout).id, "--yes");
  const refused = await restore();
  expect(refused.code).toBe(1);
  expect(refused.stdout + refused.stderr).toContain('cannot create resource "services"');

  const spec = { rule: "select", selector: "watched=yes", watch: true, action: "delete" };
  await cluster.create(clusterPolicy(release.name, {}, { spec: { ...spec, namespaces: [namespace.name] } }));
  const status = async () => (await cluster.get("ClusterSweepPolicy", release.name)).status;
  await expect.poll(async () => (await status())?.lastRun?.state).toBe("done");
  expect((await remote(api, "pause")).code).toBe(0);
  await namespace.create(service("watched", { watched: "yes" }));
  await expect.poll(async () => (await status()).conditions[0].reason).toBe("Paused");

  await release.deploy({ ...values, rbac: { ...values.rbac, restore: true } });
  expect((await release.namespace.get("ConfigMap", "kubesweep-pause")).data).toEqual({ paused: "true" });
  expect(await services()).toEqual(["live", "watched"]);
  expect((await remote(api, "resume")).code).toBe(0);
  await expect.poll(services).toEqual(["live"]);
  expect((await restore()).code).toBe(0);
  expect(await services()).toEqual(["live", "old"]);

  // The workers may not touch ConfigMaps or Helm's Secrets here, so all that follows is done as the tenant.
  mkdirSync(join(home, "shop/templates"), { recursive: true });
  writeFileSync(join(home, "shop/Chart.yaml"), JSON.stringify({ apiVersion: "v2", name: "shop", version: "1.0.0" }));
  writeFileSync(join(home, "shop/templates/released.yaml"), JSON.stringify(configMap("released")));
  expect((await helm(["install", "shop", "./shop"])).code).toBe(0);
  await namespace.create(tenantPolicy("watching", {}, { spec: { ...spec, kinds: ["ConfigMap"] } }));
  await namespace.createMany([configMap("target"), configMap("live")]);
  const targets = [
    { name: "target", delete: true, reference: { apiVersion: "v1", kind: "ConfigMap", name: "target" } },
  ];
  await namespace.create(
    conditionalTtl("shop", {}, { spec: { ttl: "0s", targets, helm: { release: "shop", delete: true } } }),
  );
  await expect.poll(() => namespace.names("ConditionalTTL"), { timeout: 40_000 }).toEqual([]);
  expect(await namespace.names("Secret")).toEqual([]);
  await namespace.create(configMap("watched", { watched: "yes" }));
  await expect.poll(() => namespace.names("ConfigMap")).toEqual(["live"]);
  const reasons = (await namespace.list("Event")).map(({ reason }) => reason);
  expect(reasons).toEqual(expect.arrayContaining(["TargetDeleted", "HelmReleaseUninstalled"]));

  const headers = { authorization: `Bearer ${(await release.keys()).token}` };
  const overview = await (await fetch(`${api.url}/api/v1/overview`, { headers })).json();
  expect(overview.notes).toEqual([]);
  expect(overview.policies.map(({ name }) => name)).toContain(release.name);
  for (const { process } of [watcher, worker, api]) {
    const { code, stdout } = await process.kill("SIGTERM");
    expect(code).toBe(0);
    // Other tests' tenants may be refused too, but never one of the chart's own accounts.
    expect(stdout).not.toMatch(new RegExp(`is forbidden: User .*serviceaccount:${release.namespace.name}:`));
  }
});
