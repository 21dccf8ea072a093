import { expect, onTestFinished } from "vitest";
import { outputOf, writeChart } from "../support/decision/charts.ts";
import { expectFates, holdWithFinalizer, made, naming, rowOf } from "../support/decision/fates.ts";
import { binding, mounting, OLD, persistentVolume, SELECT, webhook } from "../support/decision/objects.ts";
import { configMap, deployment, persistentVolumeClaim, service, serviceAccount } from "../support/objects.ts";
import { test } from "../support/runners.ts";
import type { Cluster, Namespace } from "../testbed/cluster.ts";

// Kubernetes waits five seconds before it begins to empty a Namespace, so these are too slow for the quick suite.

const CAPACITY = { storage: "8Gi" };

/** Does what a provisioner would, since the testbed runs none. */
async function provision(cluster: Cluster, namespace: Namespace, claim: string): Promise<void> {
  const volumeName = `${namespace.name}-${claim}`;
  const { metadata } = await namespace.patch("PersistentVolumeClaim", claim, { spec: { volumeName } });
  const claimRef = { kind: "PersistentVolumeClaim", namespace: namespace.name, name: claim, uid: metadata.uid };
  const spec = { capacity: CAPACITY, claimRef, persistentVolumeReclaimPolicy: "Delete" };
  await cluster.create({ ...persistentVolume(volumeName, {}, spec), status: { phase: "Bound" } });
  // Kubernetes lets no bound volume go, and nothing here would release it.
  onTestFinished(async () => void (await cluster.patchStatus("PersistentVolume", volumeName, { phase: "Released" })));
  await namespace.patchStatus("PersistentVolumeClaim", claim, { phase: "Bound", capacity: CAPACITY });
}

test("a preview goes with its own webhook, ClusterRoleBinding and volumes, and the plan says what that costs", async ({
  runner,
  cluster,
  home,
  helm,
}) => {
  const preview = await cluster.createNamespace({ labels: OLD });
  const [hook, grant] = [`${preview.name}-hook`, `${preview.name}-grant`];
  const claims = ["data", "uploads"];
  const chart = await writeChart(home, "shop", [
    deployment("hook", {}, { spec: { template: mounting(...claims.map((name) => `PersistentVolumeClaim/${name}`)) } }),
    ...claims.map((name) => persistentVolumeClaim(name, {}, { spec: { resources: { requests: CAPACITY } } })),
    service("hook"),
    serviceAccount("shop"),
    webhook(hook, { namespace: preview.name, name: "hook" }),
    binding("ClusterRoleBinding", grant, "view", { namespace: preview.name, name: "shop" }),
  ]);
  onTestFinished(async () => {
    await cluster.delete("ValidatingWebhookConfiguration", hook);
    await cluster.delete("ClusterRoleBinding", grant);
  });
  await outputOf(helm(["install", "shop", chart, "-n", preview.name]));
  await Promise.all(claims.map((claim) => provision(cluster, preview, claim)));
  const [pod] = await made(preview, "Pod", "workload=hook");

  const { code, report } = await runner.sweep([...SELECT, "--kinds", "ns", "-n", preview.name]);

  const row = rowOf(report, `Namespace/${preview.name}`);
  expect([code, row.outcome]).toEqual([0, "deleted"]);
  expect(row.message).toMatch(/; takes \d+ objects, and destroys 2 volumes \(16 GiB\)/);
  expect(row.message).toEqual(naming(hook, grant));
  const contents = [pod, "Deployment/hook", "PersistentVolumeClaim/data", "Secret/sh.helm.release.v1.shop.v1"];
  for (const ref of [...contents, `PersistentVolume/${preview.name}-data`]) {
    expect(rowOf(report, ref), ref).toMatchObject({ outcome: "cascaded", with: { kind: "Namespace" } });
  }
  await expectFates(cluster.in("default"), {
    live: [`ValidatingWebhookConfiguration/${hook}`, `ClusterRoleBinding/${grant}`],
    gone: [`Namespace/${preview.name}`],
  });
});

test("explain says what blocks a stuck Namespace, and does not call it live", async ({ cluster, kubesweep }) => {
  const stuck = await cluster.createNamespace();
  await stuck.create(configMap("held"));
  onTestFinished(await holdWithFinalizer(stuck, "ConfigMap", "held", "example.com/drain"));
  await cluster.delete("Namespace", stuck.name);
  await expect
    .poll(async () => (await cluster.get("Namespace", stuck.name)).status.conditions ?? [])
    .toContainEqual(expect.objectContaining({ type: "NamespaceFinalizersRemaining", status: "True" }));

  const text = await outputOf(kubesweep(["explain", `ns/${stuck.name}`]));
  const { terminating } = JSON.parse(await outputOf(kubesweep(["explain", `ns/${stuck.name}`, "-o", "json"])));

  const { deletionTimestamp } = (await cluster.get("Namespace", stuck.name)).metadata;
  expect(text).not.toContain("is live");
  expect(text).toContain("example.com/drain");
  expect(terminating).toMatchObject({ message: naming("example.com/drain") });
  expect(Date.parse(terminating.since)).toBe(Date.parse(deletionTimestamp));
});
