import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import fc from "fast-check";
import { expect } from "vitest";
import {
  builder,
  clusterRole,
  configMap,
  crd,
  deployment,
  ownerReference,
  secret,
  service,
  statefulSet,
} from "../../support/objects.ts";
import { manifest, onBothRunners, test } from "../../support/runners.ts";
import { until } from "../../testbed/poll.ts";

const SHOP = { app: "shop" };
const PRUNE = ["prune", "-f", "-", "-l", "app=shop", "--yes"];
const numbered = (count: number) => Array.from({ length: count }, (_, index) => configMap(`config-${index}`, SHOP));

onBothRunners((test) => {
  test("an empty or cut manifest takes nothing, until --allow-empty", async ({ runner, namespace, proxy, home }) => {
    await namespace.createMany(numbered(20));
    await mkdir(join(home, "empty"));
    const from = (path: string) => ["prune", "-f", path, "-l", "app=shop", "--yes"];

    const refused = await Promise.all([
      runner.sweep(PRUNE, ""),
      runner.sweep(PRUNE, "# nothing\n---\n# here\n"),
      runner.sweep(from("empty")),
      runner.sweep(from("missing")),
    ]);
    expect(refused.map(({ code }) => code)).toEqual([2, 2, 2, 2]);
    expect(await runner.sweep(PRUNE, manifest(numbered(1)[0]))).toMatchObject({
      code: 3,
      report: { stop: { reason: "max-share" } },
    });
    expect(proxy.requests({ method: "DELETE" })).toEqual([]);

    expect((await runner.sweep([...PRUNE, "--allow-empty"], "")).code).toBe(0);
    expect(await namespace.names("ConfigMap")).toEqual([]);
  });

  test("finds a kind that left the manifest, and one installed a moment ago", async ({
    runner,
    cluster,
    namespace,
  }) => {
    await namespace.create(configMap("wanted", SHOP));
    // Warms the cache of kinds, where there is one.
    await runner.sweep(PRUNE, manifest(configMap("wanted")));
    const group = `${namespace.name}.example.com`;
    await cluster.applyCrd(crd(group, "Widget"));
    await namespace.create(builder(`${group}/v1`, "Widget")("dropped", SHOP));

    expect((await runner.sweep(PRUNE, manifest(configMap("wanted")))).outcomes).toEqual({
      "Widget/dropped": "deleted",
    });
    expect(await namespace.names("ConfigMap")).toEqual(["wanted"]);

    await cluster.deleteCrd(`widgets.${group}`);
    expect(await runner.sweep(PRUNE, manifest(configMap("wanted")))).toMatchObject({ code: 0, report: { gaps: [] } });
  });

  test("--owner takes only the live owner's own children", async ({ runner, cluster, namespace, proxy }) => {
    const [main, second] = await Promise.all(["main", "second"].map((name) => namespace.create(configMap(name))));
    const child = (name: string, ...ownerReferences: object[]) =>
      namespace.create(secret(name, {}, { metadata: { ownerReferences } }));
    const mine = ownerReference(main, { controller: true });
    await Promise.all([
      child("wanted", mine),
      child("leftover", mine),
      child("shared", mine, ownerReference(second)),
      child("stranger"),
    ]);
    // Kubernetes would collect the child of a dead UID before we could, so it is only shown as one.
    proxy.intercept({ method: "GET", path: "/secrets" }, ({ rewrite }) =>
      rewrite(({ items }) => {
        const stranger = items.find(({ metadata }) => metadata.name === "stranger");
        if (stranger) stranger.metadata.ownerReferences = [{ ...mine, uid: "uid-of-an-earlier-main" }];
      }),
    );
    const prune = (owner: string) =>
      runner.sweep(["prune", "-f", "-", "--owner", owner, "--yes"], manifest(secret("wanted")));

    expect((await prune("cm/main")).outcomes).toEqual({
      "Secret/leftover": "deleted",
      "Secret/shared": "kept: controlled",
    });
    expect(await cluster.in(namespace.name).names("Secret")).toEqual(["shared", "stranger", "wanted"]);
    expect(await prune("cm/absent")).toMatchObject({ code: 2, stderr: expect.stringContaining("does not exist") });
  });

  test("executes a kOps directive, in system namespaces too", async ({
    runner,
    cluster,
    namespace,
    kubesweep,
    home,
  }) => {
    const labels = { "addon.kops.k8s.io/name": namespace.name, "app.kubernetes.io/managed-by": "kops" };
    const system = cluster.in("kube-system");
    const inSystem = { metadata: { namespace: "kube-system" } };
    const wanted = configMap(`${namespace.name}-wanted`, labels, inSystem);
    await system.createMany([
      wanted,
      configMap(`${namespace.name}-old`, labels),
      secret(`${namespace.name}-unlisted`, labels),
    ]);
    await namespace.createMany([
      configMap("elsewhere", labels),
      service("dropped", labels),
      service("marked", { ...labels, "kubesweep.dev/keep": "true" }),
    ]);
    await cluster.create(clusterRole(namespace.name, labels));
    const { stdout } = await kubesweep(["prune-spec", "-f", "-", "--addon", namespace.name], {
      input: manifest(wanted),
      kubeconfig: null,
    });
    await writeFile(join(home, "directive.yaml"), stdout);

    expect(
      (await runner.sweep(["prune", "--spec", "directive.yaml", "-f", "-", "--yes"], manifest(wanted))).direct,
    ).toEqual({
      [`ConfigMap/${namespace.name}-old`]: "deleted",
      [`ClusterRole/${namespace.name}`]: "deleted",
      "Service/dropped": "deleted",
      "Service/marked": "kept: keep-marker",
    });
    expect(await namespace.names("ConfigMap")).toEqual(["elsewhere"]);
    expect(await system.names("Secret", `addon.kops.k8s.io/name=${namespace.name}`)).toHaveLength(1);
  });
});

test("reads a manifest as people save it, and skips no document", async ({ runner, namespace }) => {
  const names = ["2027-01-02", "in-json", "in-list", "in-typed-list", "merged", "plain"];
  await namespace.createMany([...names, "leftover"].map((name) => configMap(name, SHOP)));
  const text = `\uFEFF# a comment
apiVersion: v1
kind: ConfigMap
metadata: {name: plain}
--- # note
# only a comment
---
apiVersion: v1
kind: List
items: [{apiVersion: v1, kind: ConfigMap, metadata: {name: in-list}}]
---
apiVersion: v1
kind: ConfigMapList
items: [{metadata: {name: in-typed-list}}]
---
${JSON.stringify(configMap("in-json"), null, "\t")}
---
<<: {apiVersion: v1, kind: ConfigMap}
metadata:
  <<: {name: merged}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: 2027-01-02
`.replaceAll("\n", "\r\n");

  const broken = await runner.sweep(PRUNE, `${text}---\r\nkind: Secret\r\nstringData: {password: "hunter2\r\n`);
  expect(broken).toMatchObject({ code: 2, stderr: expect.stringMatching(/standard input:3[89]: /) });
  expect(broken.stderr).not.toContain("hunter2");

  expect((await runner.sweep(PRUNE, text)).outcomes).toEqual({ "ConfigMap/leftover": "deleted" });
  expect(await namespace.names("ConfigMap")).toEqual(names);
});

test("knows a wanted object whatever its manifest says of namespace, version or group", async ({
  runner,
  cluster,
  namespace,
}) => {
  const labels = { suite: namespace.name };
  const group = `${namespace.name}.example.com`;
  await cluster.applyCrd(crd(group, "Widget", { versions: ["v1", "v1beta1"], labels }));
  const dropped = await cluster.createNamespace({ labels });
  await cluster.createMany([clusterRole(namespace.name, labels), clusterRole(`${namespace.name}-old`, labels)]);
  await namespace.createMany([
    configMap("unplaced", labels),
    builder(`${group}/v1`, "Widget")("beta", labels),
    deployment("legacy", labels, { spec: { replicas: 0 } }),
  ]);
  const wanted = manifest(
    configMap("unplaced"),
    clusterRole(namespace.name, {}, { metadata: { namespace: "somewhere" } }),
    builder(`${group}/v1beta1`, "Widget")("beta"),
    builder("extensions/v1beta1", "Deployment")("legacy"),
    configMap("never-applied"),
  );
  const prune = (...flags: string[]) =>
    runner.sweep(["prune", "-f", "-", "-l", `suite=${namespace.name}`, "--yes", ...flags], wanted);

  const { report } = await prune();
  expect(report.counts.planned).toBe(0);
  expect(report.notes.join("\n")).toMatch(/ConfigMap\/never-applied .*not found.*\n.*ClusterRole\/.*--cluster-scoped/);

  expect((await prune("-A")).outcomes).toEqual({
    [`ClusterRole/${namespace.name}-old`]: "deleted",
    "Deployment/legacy": "kept: wanted",
    [`Namespace/${dropped.name}`]: "kept: protected-kind",
    [`CustomResourceDefinition/widgets.${group}`]: "kept: protected-kind",
  });
  await cluster.deleteCrd(`widgets.${group}`);
});

test("without -n, searches the namespaces that the manifest deploys to", async ({ kubesweep, cluster, namespace }) => {
  const [named, ignored] = await Promise.all([cluster.createNamespace(), cluster.createNamespace()]);
  for (const space of [namespace, named, ignored])
    await space.createMany([configMap("wanted", SHOP), configMap("old", SHOP)]);
  const placed = [
    configMap("wanted", {}, { metadata: { namespace: named.name } }),
    clusterRole("role", {}, { metadata: { namespace: ignored.name } }),
  ];
  const survivors = () => Promise.all([namespace, named, ignored].map((space) => space.names("ConfigMap")));

  await kubesweep(PRUNE, { input: manifest(...placed) });
  expect(await survivors()).toEqual([["old", "wanted"], ["wanted"], ["old", "wanted"]]);

  await kubesweep(PRUNE, { input: manifest(...placed, configMap("wanted")) });
  expect(await survivors()).toEqual([["wanted"], ["wanted"], ["old", "wanted"]]);
});

test("leaves all that controllers made for the wanted objects", async ({ runner, namespace }) => {
  const labelled = { spec: { selector: { matchLabels: SHOP }, template: { metadata: { labels: SHOP } } } };
  const claim = {
    metadata: { name: "data" },
    spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
  };
  const wanted = [
    service("web", SHOP),
    deployment("web", SHOP, labelled),
    statefulSet("db", SHOP, { spec: { ...labelled.spec, volumeClaimTemplates: [claim] } }),
  ];
  await namespace.createMany([...wanted, configMap("old", SHOP)]);
  const children = {
    Endpoints: 1,
    EndpointSlice: 1,
    ReplicaSet: 1,
    Pod: 2,
    PersistentVolumeClaim: 1,
    ControllerRevision: 1,
  };
  const count = async () =>
    Object.fromEntries(
      await Promise.all(
        Object.keys(children).map(async (kind) => [kind, (await namespace.names(kind, "app=shop")).length]),
      ),
    );
  await expect.poll(count).toEqual(children);

  const { report } = await runner.sweep(PRUNE, manifest(...wanted));

  expect(report.objects.filter(({ outcome }) => outcome !== "kept").map(({ name }) => name)).toEqual(["old"]);
  expect(report.counts.kept).toBe(7);
  expect(await count()).toEqual(children);
});

test("keeps what an operator copied the label to, with or without an owner reference", async ({
  runner,
  namespace,
}) => {
  const wanted = await namespace.apply(configMap("wanted", SHOP), "deployer");
  await namespace.apply(secret("old", SHOP), "deployer");
  await namespace.apply(secret("by-hand", SHOP), "kubectl-client-side-apply");
  await namespace.apply(
    secret("owned", SHOP, { metadata: { ownerReferences: [ownerReference(wanted, { controller: true })] } }),
    "operator",
  );
  await namespace.apply(secret("copied", SHOP), "operator");
  const prune = async (...flags: string[]) =>
    (await runner.sweep([...PRUNE, ...flags], manifest(configMap("wanted")))).outcomes;
  const kept = { "Secret/owned": "kept: controlled", "Secret/copied": "kept: foreign" };

  expect(await prune()).toEqual({ ...kept, "Secret/old": "deleted", "Secret/by-hand": "deleted" });
  expect(await prune("--kinds", "secrets")).toEqual(kept);
  expect(await prune("--include", "foreign")).toEqual({ ...kept, "Secret/copied": "deleted" });
});

test("keeps the owner of a wanted object, since its delete would cascade", async ({ runner, namespace }) => {
  const owner = await namespace.create(configMap("owner", SHOP));
  await namespace.create(secret("wanted", SHOP, { metadata: { ownerReferences: [ownerReference(owner)] } }));

  expect((await runner.sweep(PRUNE, manifest(secret("wanted")))).outcomes).toEqual({
    "ConfigMap/owner": "kept: holds-kept",
  });
});

test("keeps what a later deploy created or labelled while the run was under way", async ({
  runner,
  namespace,
  proxy,
}) => {
  await namespace.createMany([configMap("wanted", SHOP), configMap("old", SHOP), configMap("adopted")]);
  proxy.intercept(
    { method: "GET", path: "/configmaps" },
    async ({ request }) => {
      // Kubernetes' timestamps have whole seconds.
      await until("the next second", () => Date.now() > Math.ceil(request.time / 1000) * 1000);
      await namespace.create(configMap("new", SHOP));
      await namespace.patch("ConfigMap", "adopted", { metadata: { labels: SHOP } });
    },
    { times: 1 },
  );

  expect((await runner.sweep(PRUNE, manifest(configMap("wanted")))).outcomes).toEqual({
    "ConfigMap/old": "deleted",
    "ConfigMap/new": "kept: later-deploy",
    "ConfigMap/adopted": "kept: later-deploy",
  });
});

test("for any wanted set and any live set, plans exactly the live objects that are not wanted", async ({
  runner,
  cluster,
  namespace,
}) => {
  const spaces = [namespace, await cluster.createNamespace()];
  const kinds = { ConfigMap: configMap, Secret: secret, Role: builder("rbac.authorization.k8s.io/v1", "Role") };
  const names = ["a", "b", "a.b", "constructor"];
  const bits = names.flatMap((name) =>
    Object.keys(kinds).flatMap((kind) => spaces.map((space) => ({ name, kind, space }))),
  );
  const rounds = Array.from({ length: 25 }, (_, round) => `r${round}`);
  const liveIn = fc.sample(fc.subarray(rounds), { seed: 7, numRuns: bits.length });
  await Promise.all(
    bits.map(({ name, kind, space }, index) =>
      space.create(kinds[kind](name, Object.fromEntries(liveIn[index].map((round) => [round, "live"])))),
    ),
  );
  const entry = fc.record({
    kind: fc.constantFrom(...Object.keys(kinds)),
    name: fc.constantFrom(...names),
    namespace: fc.constantFrom(undefined, "elsewhere", ...spaces.map(({ name }) => name)),
  });

  for (const [index, entries] of fc
    .sample(fc.array(entry, { maxLength: 12 }), { seed: 11, numRuns: rounds.length })
    .entries()) {
    const wanted = entries.map((object) => ({
      ...object,
      group: object.kind === "Role" ? "rbac.authorization.k8s.io" : "",
    }));
    const namespaces = spaces.map(({ name }) => name);
    const { report } = await runner.plan({
      rule: "prune",
      namespaces,
      kinds: Object.keys(kinds),
      selector: rounds[index],
      wanted,
      allowEmpty: true,
    });

    const isWanted = ({ kind, name, space }) =>
      wanted.some(
        (object) => object.kind === kind && object.name === name && (object.namespace ?? space.name) === space.name,
      );
    const leftovers = bits.filter((bit, position) => liveIn[position].includes(rounds[index]) && !isWanted(bit));
    const planned = report.objects.filter(({ outcome }) => outcome === "planned");
    expect(planned.map(({ kind, namespace, name }) => `${kind}/${namespace}/${name}`).sort()).toEqual(
      leftovers.map(({ kind, space, name }) => `${kind}/${space.name}/${name}`).sort(),
    );
  }
});
