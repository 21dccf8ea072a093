import { expect } from "vitest";
import { builder, configMap, crd, ownerReference, persistentVolumeClaim, secret } from "../../support/objects.ts";
import { manifest, test } from "../../support/runners.ts";
import { uniqueName } from "../../testbed/identities.ts";

const SHOP = { app: "shop" };
const SELECT = ["select", "-l", "app=shop", "--yes"];
const ingress = (name: string, labels = {}, annotations = {}) =>
  builder("networking.k8s.io/v1", "Ingress")(name, labels, {
    metadata: { annotations },
    spec: { defaultBackend: { service: { name: "web", port: { number: 80 } } } },
  });

test("a manifest rendered for the wrong namespace takes nothing of its release", async ({ runner, namespace }) => {
  const owner = await namespace.create(secret("owner", SHOP));
  await namespace.create(configMap("cart", SHOP, { metadata: { ownerReferences: [ownerReference(owner)] } }));
  await namespace.createMany(["web", "old"].map((name) => configMap(name, SHOP)));
  const inDefault = (name: string) => configMap(name, {}, { metadata: { namespace: "default" } });
  const prune = (...wanted: object[]) =>
    runner.sweep(["prune", "-f", "-", "-l", "app=shop", "--yes"], manifest(...wanted));

  expect(await prune(inDefault("cart"), inDefault("web"))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("helm template -n"),
  });

  const { outcomes, report } = await prune(inDefault("cart"), configMap("web"));
  expect(outcomes).toEqual({
    "ConfigMap/cart": "kept: wanted",
    "ConfigMap/old": "deleted",
    "Secret/owner": "kept: holds-kept",
  });
  expect(report.notes).toEqual(["The manifest has 1 object in default, which is not searched."]);
});

test("an unset variable swallows no flag, and a context's system namespace is not a named one", async ({
  kubesweep,
  proxy,
}) => {
  const kubeconfig = proxy.kubeconfig({ namespace: "kube-system" });

  for (const flag of ["--exclude-namespaces", "--backup-dir", "--exclude-kinds", "--where", "--older-than", "-l"]) {
    expect(await kubesweep([...SELECT, "-A", flag, "--dry-run"], { kubeconfig }), flag).toMatchObject({ code: 2 });
  }
  expect(await kubesweep(SELECT, { kubeconfig })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("pass -n kube-system"),
  });
  const input = manifest(
    builder("kubesweep.dev/v1alpha1", "SweepPolicy")("old", {}, { spec: { rule: "select", selector: "app=shop" } }),
  );
  expect(await kubesweep(["run", "-f", "-", "--yes"], { kubeconfig, input })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("pass -n kube-system"),
  });
  expect(proxy.requests()).toEqual([]);
});

test("an exclusion holds in kubectl's short spelling, and a misspelt one ends the run", async ({ runner, cluster }) => {
  const production = await cluster.createNamespace({ name: uniqueName("production") });
  await production.createMany([ingress("front", SHOP), configMap("old", SHOP)]);
  const scope = [...SELECT, "-n", "production-*"];

  expect(await runner.sweep([...scope, "--exclude-namespaces", production.name.replace("duc", "dcu")])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`Did you mean "${production.name}"?`),
  });
  expect((await runner.sweep([...scope, "--exclude-kinds", "ingress.networking"])).outcomes).toEqual({
    "ConfigMap/old": "deleted",
  });
});

test("a scope that can match nothing says so", async ({ runner, namespace }) => {
  const notes = async (...flags: string[]) => (await runner.sweep([...SELECT, ...flags])).report.notes;

  expect(await notes("-n", "shpo", "--kinds", "*.knative.dv")).toEqual([
    'The cluster serves no kind "*.knative.dv".',
    "There is no namespace shpo.",
  ]);
  expect(await notes("--kinds", "ns")).toEqual([expect.stringContaining(`only ${namespace.name} was looked at`)]);
  expect(await runner.sweep(["unused", "-l", "app=shop", "--kinds", "ingress"])).toMatchObject({ code: 2 });
});

test("a named namespace in which nothing is permitted is a gap", async ({ startRunner, cluster, namespace }) => {
  const { token } = await cluster.identity(
    [{ verbs: ["get", "list", "delete"], resources: ["configmaps"] }],
    namespace.name,
  );
  await namespace.create(configMap("old", SHOP));

  const { code, outcomes, report } = await (await startRunner({ contexts: { token } })).sweep([
    ...SELECT,
    "-n",
    `${namespace.name},default`,
  ]);

  expect([code, outcomes, report.gaps[0].message]).toEqual([
    4,
    { "ConfigMap/old": "deleted" },
    "may not list and delete any kind in default",
  ]);
});

test("never takes a Namespace by the name that OpenShift gives it", async ({ runner, cluster, namespace }) => {
  const definition = crd("project.openshift.io", "Project", { scope: "Cluster" });
  await cluster.applyCrd(definition);
  await cluster.apply(builder("project.openshift.io/v1", "Project")("production", { suite: namespace.name }));
  const select = (...flags: string[]) =>
    runner.sweep(["select", "-A", "-l", `suite=${namespace.name}`, "--yes", ...flags]);

  expect(await select()).toMatchObject({ code: 0, report: { objects: [] } });
  expect(await select("--kinds", "projects")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Name the kind Namespace"),
  });
  expect(await cluster.names("Project")).toEqual(["production"]);
  await cluster.deleteCrd(definition.metadata.name);
});

test("keeps the owner of a claim that it keeps, until claims are named", async ({ runner, namespace }) => {
  const owner = await namespace.create(configMap("database", SHOP));
  await namespace.create(
    persistentVolumeClaim("data", SHOP, { metadata: { ownerReferences: [ownerReference(owner)] } }),
  );

  expect((await runner.sweep(SELECT)).outcomes).toEqual({
    "ConfigMap/database": "kept: holds-kept",
    "PersistentVolumeClaim/data": "kept: protected-kind",
  });
  expect((await runner.sweep([...SELECT, "--kinds", "*,pvc"])).report.counts).toMatchObject({ planned: 2, kept: 0 });
});

test("keeps a Secret that an Ingress in another namespace names", async ({ runner, cluster, namespace }) => {
  const edge = await cluster.createNamespace();
  await edge.create(ingress("front", {}, { "nginx.ingress.kubernetes.io/auth-tls-secret": `${namespace.name}/ca` }));
  await namespace.create(secret("ca", SHOP));

  expect((await runner.sweep(["unused", "-l", "app=shop", "--older-than", "0s", "--yes"])).outcomes).toEqual({
    "Secret/ca": "kept: in-use",
  });
});

test("a guard that can't decide on an object that changed is a gap", async ({ runner, namespace, proxy }) => {
  await namespace.create(builder("v1", "Endpoints")("web", SHOP));
  proxy.intercept({ method: "DELETE" }, async () => {
    await namespace.patch("Endpoints", "web", { metadata: { labels: { changed: "yes" } } });
    proxy.intercept({ path: "/services/web" }, ({ respond }) => respond(403));
  });

  expect(await runner.sweep(SELECT)).toMatchObject({
    code: 4,
    outcomes: { "Endpoints/web": "kept: controlled" },
    report: { gaps: [{ kind: "Service" }] },
  });
});

test("a run ends if its context comes to mean another server", async ({ startService, cluster, namespace, proxy }) => {
  await namespace.create(configMap("old", SHOP));
  const path = cluster.kubeconfig();
  const service = await startService(["serve"], { kubeconfig: path });
  const policy = { rule: "select", namespaces: [namespace.name], selector: "app=shop" };
  const run = async (action: string) => (await service.api("POST", "/runs?wait=1m", { ...policy, action })).body;
  const { id } = await run("approve");

  proxy.kubeconfig({}, { path });
  await expect.poll(async () => (await run("report")).server, { interval: 500 }).toBe(proxy.url);

  expect(await service.kubesweep(["approve", id])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("changed from"),
  });
  expect(await namespace.names("ConfigMap")).toEqual(["old"]);
});
