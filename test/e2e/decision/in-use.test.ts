import { expect, onTestFinished } from "vitest";
import { outputOf, writeChart } from "../../support/decision/charts.ts";
import { defineKind } from "../../support/decision/custom-kinds.ts";
import { expectFates, holdWithFinalizer, keptFor, made, rowOf } from "../../support/decision/fates.ts";
import {
  annotatedWith,
  binding,
  mounting,
  OLD,
  PRUNE,
  persistentVolume,
  SELECT,
} from "../../support/decision/objects.ts";
import {
  builder,
  clusterRole,
  configMap,
  deployment,
  persistentVolumeClaim,
  pod,
  secret,
  serviceAccount,
} from "../../support/objects.ts";
import { manifest, test } from "../../support/runners.ts";

const UNUSED = ["unused", "-l", "app=old", "--older-than", "0s", "--yes"];
const ANY_AGE = ["select", "--older-than", "0s"];

/** It has no pods, so its template is the only evidence. */
function startedWith(name: string, ...args: string[]) {
  const containers = [{ name: "main", image: "app:1", args }];
  return deployment(name, {}, { spec: { replicas: 0, template: { spec: { containers } } } });
}

test.for([UNUSED, PRUNE].map((command) => ({ rule: command[0], command })))(
  "$rule keeps what only a volume, a storage class, a custom resource or a flag names, and gives the field",
  async ({ rule, command }, { runner, cluster, namespace }) => {
    const { name: here } = namespace;
    const issuer = await defineKind(cluster, "Issuer");
    const parameters = {
      "csi.storage.k8s.io/provisioner-secret-name": "of-class",
      "csi.storage.k8s.io/provisioner-secret-namespace": here,
    };
    await cluster.createMany([
      persistentVolume(here, { nodeStageSecretRef: { namespace: here, name: "of-volume" } }),
      persistentVolume(`${here}-other`, { nodeStageSecretRef: { namespace: "elsewhere", name: "dead" } }),
      builder("storage.k8s.io/v1", "StorageClass")(here, {}, { provisioner: "disk.example.com", parameters }),
    ]);
    await namespace.apply(issuer.build("authority", {}, { spec: { ca: { secretName: "of-issuer" } } }));
    await namespace.createMany([
      ...["of-volume", "of-class", "of-issuer", "dead"].map((name) => secret(name, OLD)),
      ...["of-flag", "dead"].map((name) => configMap(name, OLD)),
      serviceAccount("wanted", OLD),
      startedWith("proxy", `--configmap=${here}/of-flag`),
      startedWith("other", "--configmap=elsewhere/dead"),
    ]);

    const { code, report } = await runner.sweep(command, rule === "prune" ? manifest(serviceAccount("wanted")) : "");

    await expectFates(namespace, {
      live: ["Secret/of-volume", "Secret/of-class", "Secret/of-issuer", "ConfigMap/of-flag"],
      gone: ["Secret/dead", "ConfigMap/dead"],
    });
    expect(code).toBe(0);
    expect(report.objects.filter(({ outcome }) => outcome === "kept")).toMatchObject([
      keptFor("in-use", `Deployment/${here}/proxy`),
      keptFor("in-use", `StorageClass/${here}`, "provisioner-secret-name"),
      keptFor("in-use", `Issuer/${here}/authority`, "ca.secretName"),
      keptFor("in-use", `PersistentVolume/${here}`, "csi.nodeStageSecretRef"),
    ]);
    expect(rowOf(report, "ConfigMap/of-flag").message).toContain("in --configmap");
  },
);

test("unused keeps a ConfigMap that a flag in another namespace names", async ({ runner, cluster, namespace }) => {
  const neighbour = await cluster.createNamespace();
  await neighbour.create(startedWith("proxy", `--configmap=${namespace.name}/shared`));
  await namespace.createMany([configMap("shared", OLD), configMap("dead", OLD)]);

  const { report } = await runner.sweep(UNUSED);

  await expectFates(namespace, { live: ["ConfigMap/shared"], gone: ["ConfigMap/dead"] });
  expect(rowOf(report, "ConfigMap/shared")).toMatchObject(keptFor("in-use", `Deployment/${neighbour.name}/proxy`));
});

test("select by age keeps a mounted claim and a pod's account, until --include in-use", async ({
  runner,
  namespace,
}) => {
  await expect.poll(() => namespace.names("ServiceAccount")).toEqual(["default"]);
  await namespace.createMany([
    ...["mounted", "dead"].map((name) => persistentVolumeClaim(name)),
    ...["runner", "dead"].map((name) => serviceAccount(name)),
    pod("named", {}, { spec: { serviceAccountName: "runner" } }),
    pod("unnamed", {}, mounting("PersistentVolumeClaim/mounted")),
  ]);
  const needed = ["PersistentVolumeClaim/mounted", "ServiceAccount/runner"];

  const { report, outcomes } = await runner.sweep([...ANY_AGE, "--kinds", "pvc,sa", "--yes"]);

  await expectFates(namespace, { live: needed, gone: ["PersistentVolumeClaim/dead", "ServiceAccount/dead"] });
  expect(rowOf(report, needed[0])).toMatchObject({ ...keptFor("in-use", "/unnamed"), liftedBy: "--include in-use" });
  expect(rowOf(report, needed[1])).toMatchObject(keptFor("in-use", "/named", "serviceAccountName"));
  expect(outcomes["ServiceAccount/default"]).toBe("kept: in-use");

  await runner.sweep([...ANY_AGE, "--kinds", "pvc,sa", "--include", "in-use", "--yes"]);
  await expectFates(namespace, { gone: needed });
});

test("select by age keeps Kubernetes' own ClusterRoles and those that are bound", async ({
  runner,
  cluster,
  namespace,
}) => {
  const [bound, dead] = [`${namespace.name}-bound`, `${namespace.name}-dead`];
  const neighbour = await cluster.createNamespace();
  await cluster.createMany([bound, dead].map((name) => clusterRole(name, { of: namespace.name })));
  await neighbour.create(binding("RoleBinding", "reader", bound, { namespace: neighbour.name, name: "default" }));
  const roles = [...ANY_AGE, "--kinds", "clusterroles"];

  // Only a plan, since a fault here would break the cluster for every later test.
  const { outcomes } = await runner.sweep([...roles, "--dry-run"]);
  const builtIn = await cluster.names("ClusterRole", "kubernetes.io/bootstrapping");
  expect(outcomes["ClusterRole/cluster-admin"]).toBe("kept: in-use");
  expect(builtIn.filter((name) => outcomes[`ClusterRole/${name}`] !== "kept: in-use")).toEqual([]);

  const { report } = await runner.sweep([...roles, "-l", `of=${namespace.name}`, "--yes"]);

  await expectFates(namespace, { live: [`ClusterRole/${bound}`], gone: [`ClusterRole/${dead}`] });
  expect(rowOf(report, `ClusterRole/${bound}`)).toMatchObject(
    keptFor("in-use", `RoleBinding/${neighbour.name}/reader`),
  );
});

test("select over Helm's records takes the history and keeps the deployed one", async ({
  runner,
  namespace,
  home,
  helm,
}) => {
  const chart = await writeChart(home, "shop", [configMap("shop")]);
  for (const verb of ["install", "upgrade"]) await outputOf(helm([verb, "shop", chart]));
  const [superseded, deployed] = [1, 2].map((version) => `Secret/sh.helm.release.v1.shop.v${version}`);

  const { outcomes } = await runner.sweep([...ANY_AGE, "-l", "owner=helm", "--yes"]);

  await expectFates(namespace, { live: [deployed, "ConfigMap/shop"], gone: [superseded] });
  expect(outcomes).toEqual({ [superseded]: "deleted", [deployed]: "kept: in-use" });
});

test("an object's own TTL passes in-use, and a default TTL does not", async ({ runner, namespace }) => {
  await namespace.createMany([
    configMap("own", OLD, annotatedWith({ "kubesweep.dev/ttl": "0s" })),
    configMap("by-default", OLD),
    configMap("dead", OLD),
    pod("api", {}, mounting("ConfigMap/own", "ConfigMap/by-default")),
  ]);

  const { report } = await runner.sweep(["expired", "-l", "app=old", "--default-ttl", "0s", "--yes"]);

  await expectFates(namespace, { live: ["ConfigMap/by-default"], gone: ["ConfigMap/own", "ConfigMap/dead"] });
  expect(rowOf(report, "ConfigMap/by-default")).toMatchObject(keptFor("in-use", `Pod/${namespace.name}/api`));
});

test("old revisions and finished pods need nothing under select, though they do under unused", async ({
  runner,
  namespace,
}) => {
  const template = (name: string) => ({ spec: { replicas: 0, template: mounting(`ConfigMap/${name}`) } });
  await namespace.create(deployment("web", {}, template("previous")));
  await made(namespace, "ReplicaSet", "workload=web");
  await namespace.patch("Deployment", "web", template("current"));
  await made(namespace, "ReplicaSet", "workload=web", 2);
  await namespace.createMany([
    ...["previous", "current", "of-succeeded", "of-failed", "of-pending"].map((name) => configMap(name, OLD)),
    pod("succeeded", {}, { ...mounting("ConfigMap/of-succeeded"), status: { phase: "Succeeded" } }),
    pod("failed", {}, { ...mounting("ConfigMap/of-failed"), status: { phase: "Failed" } }),
    pod("pending", {}, mounting("ConfigMap/of-pending")),
  ]);

  expect((await runner.sweep(UNUSED)).report.counts).toMatchObject({ planned: 0, kept: 5 });
  await runner.sweep(SELECT);

  await expectFates(namespace, {
    live: ["ConfigMap/current", "ConfigMap/of-pending"],
    gone: ["ConfigMap/previous", "ConfigMap/of-succeeded", "ConfigMap/of-failed"],
  });
});

test("a deleted workload keeps its config for as long as a finalizer holds it", async ({ runner, namespace }) => {
  await namespace.createMany(
    ["held", "dead"].flatMap((name) => [
      configMap(name, OLD),
      deployment(name, OLD, { spec: { template: mounting(`ConfigMap/${name}`) } }),
    ]),
  );
  const release = await holdWithFinalizer(namespace, "Deployment", "held", "example.com/drain");
  onTestFinished(release);
  const pods = await made(namespace, "Pod", "workload=held");

  // The first run deletes the workload, and the second finds it terminating.
  for (const _ of ["first", "second"]) {
    const { outcomes } = await runner.sweep(SELECT);
    await expectFates(namespace, { live: ["ConfigMap/held", ...pods], gone: ["Deployment/dead", "ConfigMap/dead"] });
    expect(outcomes["ConfigMap/held"]).toBe("kept: in-use");
  }

  await release();
  await expectFates(namespace, { gone: ["Deployment/held", ...pods] });
  expect((await runner.sweep(SELECT)).outcomes).toEqual({ "ConfigMap/held": "deleted" });
});
