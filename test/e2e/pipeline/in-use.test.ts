import { wholeNodeOf } from "@kubesweep/graph";
import { expect, vi } from "vitest";
import { builder, configMap, crd, cronJob, deployment, pod, secret, serviceAccount } from "../../support/objects.ts";
import { directOf, manifest, onBothRunners, test } from "../../support/runners.ts";

const SHOP = { app: "shop" };
const COMMANDS = {
  prune: ["prune", "-f", "-", "-l", "app=shop", "--yes"],
  unused: ["unused", "-l", "app=shop", "--older-than", "0s", "--yes"],
};
const WANTED = manifest(serviceAccount("wanted"));

const reading = (name: string) => ({
  containers: [{ name: "main", image: "app:1", envFrom: [{ configMapRef: { name } }] }],
});
const atZero = (name: string) => ({ spec: { replicas: 0, template: { spec: reading(name) } } });

onBothRunners((test) => {
  test.for(Object.keys(COMMANDS))(
    "%s keeps config that is referred to in any way, and takes its twin",
    async (rule, { runner, namespace }) => {
      const configMaps = [
        "by-cron-job",
        "by-deployment-at-zero",
        "by-init-container",
        "by-old-replica-set",
        "by-projection",
      ];
      const secrets = ["by-account", "by-ingress", "for-image-pulls"];
      await namespace.createMany([
        ...[...configMaps, "twin"].map((name) => configMap(name, SHOP)),
        ...[...secrets, "twin"].map((name) => secret(name, SHOP)),
        pod(
          "app",
          {},
          {
            spec: {
              initContainers: [
                {
                  name: "init",
                  image: "app:1",
                  env: [{ name: "A", valueFrom: { configMapKeyRef: { name: "by-init-container", key: "key" } } }],
                },
              ],
              volumes: [{ name: "all", projected: { sources: [{ configMap: { name: "by-projection" } }] } }],
              imagePullSecrets: [{ name: "for-image-pulls" }],
            },
          },
        ),
        cronJob("nightly", {}, { spec: { jobTemplate: { spec: { template: { spec: reading("by-cron-job") } } } } }),
        deployment("idle", {}, atZero("by-old-replica-set")),
        builder("networking.k8s.io/v1", "Ingress")(
          "front",
          {},
          {
            spec: {
              tls: [{ secretName: "by-ingress" }],
              defaultBackend: { service: { name: "web", port: { number: 80 } } },
            },
          },
        ),
        serviceAccount("wanted", SHOP),
        serviceAccount("robot", {}, { secrets: [{ name: "by-account" }] }),
      ]);
      await expect.poll(() => namespace.names("ReplicaSet")).toHaveLength(1);
      await namespace.patch("Deployment", "idle", atZero("by-deployment-at-zero"));

      const { code, report } = await runner.sweep(COMMANDS[rule], WANTED);

      expect(code).toBe(0);
      expect(report.counts).toMatchObject({ deleted: 2, kept: 8 });
      expect(await namespace.names("ConfigMap")).toEqual(configMaps);
      expect(await namespace.names("Secret")).toEqual(secrets);
    },
  );
});

const FAULTS = {
  403: ({ respond }) => respond(403),
  500: ({ respond }) => respond(500),
  "half a body": ({ truncate }) => truncate(),
  "a bare 404": ({ respond }) => respond(404, "404 page not found"),
  "a page that is no list": ({ respond }) => respond(200, { please: "sign in" }),
};

test.for(Object.keys(FAULTS))(
  "keeps a Secret and a Lease when the pod list and the Node read answer %s",
  async (fault, { runner, cluster, namespace, proxy }) => {
    const leases = cluster.in("kube-node-lease");
    await namespace.create(secret("maybe-used", SHOP));
    await leases.create(
      builder("coordination.k8s.io/v1", "Lease")(
        namespace.name,
        { suite: namespace.name },
        { spec: { renewTime: "2001-01-01T00:00:00.000000Z" } },
      ),
    );
    proxy.intercept({ method: "GET", path: /\/pods$|\/nodes\// }, FAULTS[fault]);

    const runs = await Promise.all(
      [...Object.values(COMMANDS), ["leases", "-l", `suite=${namespace.name}`, "--yes"]].map((args) =>
        runner.sweep(args, WANTED),
      ),
    );

    expect(runs.map(({ code, report }) => [code, report.counts.kept, report.gaps[0].kind])).toEqual([
      [4, 1, "Pod"],
      [4, 1, "Pod"],
      [4, 1, "Node"],
    ]);
    expect(proxy.requests({ method: "DELETE" })).toEqual([]);
    await leases.delete("Lease", namespace.name);
  },
);

test("keeps the config of a workload that was planned but survived", async ({ runner, namespace }) => {
  await namespace.createMany([configMap("config", SHOP), deployment("old", SHOP, atZero("config"))]);
  const run = await runner.plan({ rule: "prune", selector: "app=shop", wanted: [], allowEmpty: true });
  expect(run.report.counts.planned).toBe(2);

  const metadata = { name: "old", labels: { "kubesweep.dev/keep": "true" } };
  await namespace.apply({ apiVersion: "apps/v1", kind: "Deployment", metadata }, "someone-else");

  expect(await run.approve()).toEqual({ "Deployment/old": "kept: keep-marker", "ConfigMap/config": "kept: in-use" });
});

test("keeps config that came into use during a sweep of over a minute", async ({
  runner,
  namespace,
  proxy,
  onTestFinished,
}) => {
  await namespace.createMany([configMap("config", SHOP), deployment("old", SHOP, atZero("config"))]);
  const run = await runner.plan({ rule: "prune", selector: "app=shop", wanted: [], allowEmpty: true });
  onTestFinished(() => vi.useRealTimers());
  proxy.intercept({ method: "DELETE", path: "/old" }, async () => {
    await namespace.create(pod("newcomer", {}, { spec: reading("config") }));
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 61_000, shouldAdvanceTime: true });
  });

  expect(directOf(await run.approve())).toEqual({ "Deployment/old": "deleted", "ConfigMap/config": "kept: in-use" });
});

test("keeps a Secret that a Gateway in another namespace serves", async ({ runner, cluster, namespace }) => {
  const group = "gateway.networking.k8s.io";
  const definition = crd(group, "Gateway");
  definition.metadata.annotations = { "api-approved.kubernetes.io": "unapproved, for a test" };
  await cluster.applyCrd(definition);
  const edge = await cluster.createNamespace();
  const listeners = [{ tls: { certificateRefs: [{ name: "served", namespace: namespace.name }, { name: "twin" }] } }];
  await edge.create(builder(`${group}/v1`, "Gateway")("edge", {}, { spec: { listeners } }));
  await namespace.createMany([secret("served", SHOP), secret("twin", SHOP)]);

  expect((await runner.sweep(COMMANDS.unused)).outcomes).toEqual({
    "Secret/served": "kept: in-use",
    "Secret/twin": "deleted",
  });
  await cluster.deleteCrd(definition.metadata.name);
});

test("unused spares what is under an hour old, and what is read without a reference", async ({ runner, namespace }) => {
  await namespace.createMany([
    configMap("fresh", SHOP),
    secret("sh.helm.release.v1.shop.v1", { ...SHOP, owner: "helm" }),
  ]);

  expect((await runner.sweep(["unused", "-l", "app=shop", "--yes"])).report.counts.planned).toBe(0);
  expect((await runner.sweep(COMMANDS.unused)).outcomes).toEqual({
    "ConfigMap/fresh": "deleted",
    "Secret/sh.helm.release.v1.shop.v1": "kept: in-use",
  });
});

test("knows every field of the API's own pod spec that names a ConfigMap or Secret", async ({ cluster }) => {
  const { schemas } = (await cluster.api.call("GET", "/openapi/v3/api/v1")).components;
  const typeOf = (schema) =>
    (schema.items ?? schema).allOf?.[0].$ref.split("/").at(-1) ?? (schema.items ?? schema).$ref?.split("/").at(-1);
  const fields = (type: string, path: string[]): string[] =>
    Object.entries(schemas[type].properties ?? {}).flatMap(([name, schema]) =>
      typeOf(schema) ? fields(typeOf(schema), [...path, name]) : [[...path, name].join(".")],
    );
  const naming = fields("io.k8s.api.core.v1.PodSpec", []).filter((path) =>
    /(secret|configmap)[a-z]*\.?name$/i.test(path),
  );

  const specNaming = (path: string) => path.split(".").reduceRight((inner, field) => ({ [field]: inner }), "it");
  const kindsNamedBy = (path: string) =>
    wholeNodeOf({ apiVersion: "v1", kind: "Pod", metadata: { namespace: "shop", name: "pod" }, spec: specNaming(path) })
      .edges.filter(({ to }) => to.name === "it")
      .map(({ type, to }) => `${type} ${to.kind}`);

  expect(naming.length).toBeGreaterThan(20);
  expect(naming.map((path) => [path, kindsNamedBy(path)])).toEqual(
    naming.map((path) => [path, [/secret/i.test(path) ? "needs Secret" : "needs ConfigMap"]]),
  );
});
