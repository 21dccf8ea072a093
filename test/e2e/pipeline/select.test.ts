import { expect } from "vitest";
import {
  clusterRole,
  configMap,
  crd,
  deployment,
  lease,
  ownerReference,
  persistentVolumeClaim,
  secret,
} from "../../support/objects.ts";
import { onBothRunners, test } from "../../support/runners.ts";
import { uniqueName } from "../../testbed/identities.ts";

const SHOP = { app: "shop" };
const DELETES = { method: "DELETE" };

onBothRunners((test) => {
  test("compares generations as numbers, and takes no object that lacks one", async ({ runner, namespace, proxy }) => {
    const generations = ["1", "2", "3", "10", "x"];
    await namespace.createMany([...generations.map((gen) => configMap(`gen-${gen}`, { gen })), configMap("none")]);
    const doomed = (await namespace.get("ConfigMap", "gen-1")).metadata;

    const { code, report } = await runner.sweep(["select", "-l", "gen<2", "--yes"]);

    expect(code).toBe(0);
    expect(report).toMatchObject({
      state: "done",
      counts: { planned: 1, deleted: 1, gone: 0, kept: 0, failed: 0 },
      gaps: [],
    });
    expect(await namespace.names("ConfigMap")).toEqual(["gen-10", "gen-2", "gen-3", "gen-x", "none"]);
    expect(proxy.requests(DELETES).map(({ body }) => body)).toMatchObject([
      { preconditions: { uid: doomed.uid, resourceVersion: doomed.resourceVersion }, propagationPolicy: "Background" },
    ]);
  });

  test("a run in one namespace leaves cluster-scoped objects; -A takes them but no Namespace or CRD", async ({
    runner,
    cluster,
    namespace,
  }) => {
    const labels = { suite: namespace.name };
    const selector = `suite=${namespace.name}`;
    const other = await cluster.createNamespace({ labels });
    const definition = await cluster.create(crd(`${namespace.name}.example.com`, "Widget", { labels }));
    await cluster.applyCrd(crd(`${namespace.name}.example.com`, "Widget", { labels }));
    const role = await cluster.create(clusterRole(`odd: name? #${namespace.name}`, labels));
    await namespace.create(configMap("here", labels));
    await other.create(configMap("there", labels));

    expect((await runner.sweep(["select", "-l", selector, "--yes"])).outcomes).toEqual({ "ConfigMap/here": "deleted" });
    expect(await other.names("ConfigMap")).toEqual(["there"]);

    expect((await runner.sweep(["select", "-A", "-l", selector, "--yes"])).outcomes).toEqual({
      "ConfigMap/there": "deleted",
      [`ClusterRole/${role.metadata.name}`]: "deleted",
      [`Namespace/${other.name}`]: "kept: protected-kind",
      [`CustomResourceDefinition/${definition.metadata.name}`]: "kept: protected-kind",
    });
    expect(await cluster.names("ClusterRole", selector)).toEqual([]);
    expect((await cluster.get("Namespace", other.name)).status.phase).toBe("Active");
    expect(await cluster.names("CustomResourceDefinition", selector)).toHaveLength(1);
  });

  test.for([true, false])(
    "judges again what changed after the plan (backup: %s)",
    async (backup, { runner, namespace }) => {
      await namespace.createMany(["recreated", "marked", "unlabelled", "edited"].map((name) => configMap(name, SHOP)));
      const run = await runner.plan({ rule: "select", selector: "app=shop", backup });
      expect(run.report).toMatchObject({ state: "held", counts: { planned: 4 } });

      await namespace.recreate("ConfigMap", "recreated");
      await namespace.patch("ConfigMap", "marked", { metadata: { annotations: { "kubesweep.dev/keep": "true" } } });
      await namespace.patch("ConfigMap", "unlabelled", { metadata: { labels: { app: null } } });
      await namespace.patch("ConfigMap", "edited", { data: { key: "changed" } });
      await namespace.create(configMap("latecomer", SHOP));

      expect(await run.approve()).toEqual({
        "ConfigMap/recreated": "kept: changed",
        "ConfigMap/marked": "kept: keep-marker",
        "ConfigMap/unlabelled": "kept: changed",
        "ConfigMap/edited": "deleted",
      });
      expect(await namespace.names("ConfigMap")).toEqual(["latecomer", "marked", "recreated", "unlabelled"]);
    },
  );

  test("sends one DELETE in all for an object with a finalizer, and names the finalizer", async ({
    runner,
    namespace,
    proxy,
  }) => {
    await namespace.create(configMap("held", SHOP, { metadata: { finalizers: ["example.com/hold"] } }));

    const runs = [
      await runner.sweep(["select", "-l", "app=shop", "--yes"]),
      await runner.sweep(["select", "-l", "app=shop", "--yes"]),
    ];

    expect(runs.map(({ code, outcomes }) => [code, outcomes["ConfigMap/held"]])).toEqual([
      [0, "deleted"],
      [0, "kept: terminating"],
    ]);
    for (const { report } of runs) expect(report.objects[0].message).toContain("example.com/hold");
    expect(proxy.requests(DELETES)).toHaveLength(1);
    expect((await namespace.get("ConfigMap", "held")).metadata.finalizers).toEqual(["example.com/hold"]);
    await namespace.patch("ConfigMap", "held", { metadata: { finalizers: null } });
  });

  test("deletes nothing without consent, or over --max-deletes even with --yes", async ({
    runner,
    namespace,
    proxy,
  }) => {
    await namespace.createMany(["a", "b", "c"].map((name) => configMap(name, SHOP)));
    const select = (...flags: string[]) => runner.sweep(["select", "-l", "app=shop", ...flags]);

    expect(await select()).toMatchObject({ code: 3, report: { state: "held", stop: { reason: "consent" } } });
    expect(await select("--yes", "--max-deletes", "2")).toMatchObject({
      code: 3,
      report: { stop: { reason: "max-deletes" } },
    });
    expect(proxy.requests(DELETES)).toEqual([]);

    expect(await select("--yes", "--max-deletes", "3")).toMatchObject({ code: 0, report: { counts: { deleted: 3 } } });
  });
});

test("keeps what any tool's marker says to keep, and nothing that only looks like one", async ({
  runner,
  namespace,
}) => {
  const keeping = [
    ["kubesweep.dev/keep", "true"],
    ["kubesweep.dev/keep", "yes"],
    ["kubesweep.dev/keep-until", "2999-01-01"],
    ["kubesweep.dev/keep-until", "next week"],
    ["helm.sh/resource-policy", "keep"],
    ["argocd.argoproj.io/sync-options", "Validate=false, Prune=false"],
    ["argocd.argoproj.io/sync-options", "Delete=confirm"],
    ["kustomize.toolkit.fluxcd.io/prune", "Disabled"],
    ["kapp.k14s.io/delete-strategy", "orphan"],
    ["cli-utils.sigs.k8s.io/on-remove", "keep"],
    ["client.lifecycle.config.k8s.io/deletion", "detach"],
    ["resources.gardener.cloud/keep-object", "true"],
    ["kluctl.io/skip-delete", "true"],
    ["action.timoni.sh/prune", "disabled"],
  ];
  const others = [
    ["kubesweep.dev/keep", "false"],
    ["kubesweep.dev/keep-until", "2001-01-01"],
    ["argocd.argoproj.io/sync-options", "PruneLast=false"],
    ["kustomize.toolkit.fluxcd.io/prune", "enabled"],
  ];
  const annotated =
    (prefix: string) =>
    ([key, value], index) =>
      configMap(`${prefix}-${index}`, SHOP, { metadata: { annotations: { [key]: value } } });
  const kept = await namespace.createMany([
    ...keeping.map(annotated("kept")),
    configMap("own-label", { ...SHOP, "kubesweep.dev/keep": "true" }),
    configMap("flux-label", { ...SHOP, "kustomize.toolkit.fluxcd.io/prune": "disabled" }),
  ]);
  await namespace.createMany(others.map(annotated("garbage")));

  await runner.sweep(["select", "-l", "app=shop", "--yes", "--include", "controlled,in-use,foreign,contents,stateful"]);

  expect(await namespace.names("ConfigMap")).toEqual(kept.map(({ name }) => name).sort());
});

test("only a literal lifts the guard of a protected kind or a system namespace", async ({
  runner,
  cluster,
  namespace,
}) => {
  const labels = { suite: namespace.name };
  const select = async (...flags: string[]) =>
    (await runner.sweep(["select", "-l", `suite=${namespace.name}`, "--yes", ...flags])).outcomes;
  const name = uniqueName("system");
  await cluster.in("kube-system").create(configMap(name, labels));
  await namespace.createMany([persistentVolumeClaim("data", labels), lease("lock", labels)]);

  expect(await select("-n", "kube-*")).toEqual({ [`ConfigMap/${name}`]: "kept: system-namespace" });
  expect(await select("--kinds", "persistent*,lease*")).toEqual({
    "PersistentVolumeClaim/data": "kept: protected-kind",
  });

  expect(await select("-n", "kube-system")).toEqual({ [`ConfigMap/${name}`]: "deleted" });
  expect(await select("--kinds", "*,PVC,Leases")).toEqual({
    "PersistentVolumeClaim/data": "deleted",
    "Lease/lock": "deleted",
  });
});

test("never plans a system Namespace, however it is named", async ({ runner }) => {
  const names = ["default", "kube-node-lease", "kube-public", "kube-system"];
  const { outcomes } = await runner.sweep([
    "select",
    "-n",
    names.join(),
    "--kinds",
    "ns",
    "--older-than",
    "0s",
    "--dry-run",
  ]);
  expect(outcomes).toEqual(Object.fromEntries(names.map((name) => [`Namespace/${name}`, "kept: system-namespace"])));
});

test("keeps a controller's children unless told to include them", async ({ runner, namespace }) => {
  const parent = await namespace.create(deployment("web", {}, { spec: { replicas: 0 } }));
  await namespace.create(
    secret("child", SHOP, { metadata: { ownerReferences: [ownerReference(parent, { controller: true })] } }),
  );

  const { report } = await runner.sweep(["select", "-l", "app=shop", "--yes"]);
  expect(report.objects).toMatchObject([
    { outcome: "kept", message: "controlled by Deployment/web", liftedBy: "--include controlled" },
  ]);

  expect((await runner.sweep(["select", "-l", "app=shop", "--yes", "--include", "controlled"])).outcomes).toEqual({
    "Secret/child": "deleted",
  });
  expect(await namespace.names("Deployment")).toEqual(["web"]);
});

test("keeps the owner of a marked object, and a Namespace or CRD that holds one", async ({
  runner,
  cluster,
  namespace,
}) => {
  const labels = { suite: namespace.name };
  const ours = { "kubesweep.dev/keep": "true" };
  const helms = { metadata: { annotations: { "helm.sh/resource-policy": "keep" } } };
  const group = `${namespace.name}.example.com`;
  const owner = await namespace.create(configMap("owner", labels));
  await namespace.create(
    secret("owned", { ...labels, ...ours }, { metadata: { ownerReferences: [ownerReference(owner)] } }),
  );
  await cluster.applyCrd(crd(group, "Widget", { labels }));
  await namespace.create({ apiVersion: `${group}/v1`, kind: "Widget", metadata: { name: "precious", labels: ours } });
  const [marked, helmed, empty] = await Promise.all([1, 2, 3].map(() => cluster.createNamespace({ labels })));
  await marked.create(persistentVolumeClaim("data", ours));
  await helmed.create(configMap("history", {}, helms));
  const select = (...flags: string[]) =>
    runner.sweep(["select", "-A", "-l", `suite=${namespace.name}`, "--kinds", "cm,secret,ns,crd", "--yes", ...flags]);

  const { direct, report } = await select();
  expect(direct).toEqual({
    "ConfigMap/owner": "kept: holds-kept",
    "Secret/owned": "kept: keep-marker",
    [`CustomResourceDefinition/widgets.${group}`]: "kept: holds-kept",
    [`Namespace/${marked.name}`]: "kept: holds-kept",
    [`Namespace/${helmed.name}`]: "kept: holds-kept",
    [`Namespace/${empty.name}`]: "deleted",
  });
  expect(report.notes.join()).toContain("restore can't bring back");

  expect((await select("--include", "contents")).outcomes).toMatchObject({
    [`Namespace/${marked.name}`]: "kept: holds-kept",
    [`Namespace/${helmed.name}`]: "deleted",
  });
  await cluster.deleteCrd(`widgets.${group}`);
});

test("narrows by namespace patterns, exclusions and age, with one list for many namespaces", async ({
  runner,
  cluster,
  proxy,
}) => {
  const prefix = uniqueName("preview");
  const spaces = await Promise.all(
    [1, 2, 3, 4, 5].map((index) => cluster.createNamespace({ name: `${prefix}-${index}` })),
  );
  const outside = await cluster.createNamespace();
  for (const space of [...spaces, outside]) await space.createMany([configMap("old", SHOP), secret("spared", SHOP)]);
  const scope = [
    "select",
    "-n",
    `${prefix}-*`,
    "--exclude-namespaces",
    `${prefix}-5`,
    "--exclude-kinds",
    "secrets",
    "-l",
    "app=shop",
    "--yes",
  ];

  expect((await runner.sweep([...scope, "--older-than", "1h"])).report.objects).toEqual([]);
  expect(proxy.requests({ method: "GET", path: "/configmaps" }).map(({ path }) => path)).toEqual([
    "/api/v1/configmaps",
  ]);

  expect((await runner.sweep(scope)).report.counts.deleted).toBe(4);
  for (const space of [spaces[4], outside]) expect(await space.names("ConfigMap")).toEqual(["old"]);
  for (const space of spaces) expect(await space.names("Secret")).toEqual(["spared"]);
});

test("--cascade orphan leaves the dependents alive", async ({ runner, namespace }) => {
  const owner = await namespace.create(configMap("owner", SHOP));
  await namespace.create(configMap("dependent", {}, { metadata: { ownerReferences: [ownerReference(owner)] } }));

  await runner.sweep(["select", "-l", "app=shop", "--cascade", "orphan", "--yes"]);

  await expect.poll(() => namespace.names("ConfigMap")).toEqual(["dependent"]);
  expect((await namespace.get("ConfigMap", "dependent")).metadata.ownerReferences).toBeUndefined();
});
