import { expect } from "vitest";
import {
  conditionalTtl,
  eventsAbout,
  readyOf,
  statusOf,
  sweepPolicy,
  target,
  withTtl,
} from "../../support/custom-resources.ts";
import { configMap, secret } from "../../support/objects.ts";
import { test } from "../../support/watching.ts";

const OLD = { app: "old" };
const ALL = ["get", "list", "watch", "delete"];
const SERVE = ["serve", "--tenant-service-account", "tenant"];
const tenantOf = ({ name }) => ({ kind: "ServiceAccount", name: "tenant", namespace: name });
const sweeping = (fields) => ({ rule: "select", selector: "app=old", action: "delete", ...fields });

test("a tenant's policy reads and deletes only what the tenant may", async ({
  cluster,
  namespace,
  proxy,
  startService,
}) => {
  const neighbour = await cluster.createNamespace();
  await cluster.grant(tenantOf(namespace), [{ verbs: ALL, resources: ["configmaps"] }], namespace.name);
  // Even rights next door don't take a policy there.
  await cluster.grant(tenantOf(namespace), [{ verbs: ALL, resources: ["configmaps"] }], neighbour.name);
  await neighbour.createMany([configMap("old", OLD), sweepPolicy("no-rights", sweeping({ kinds: ["cm"] }))]);
  await namespace.createMany([configMap("old", OLD), secret("old", OLD), withTtl("expiring", "1s")]);
  await namespace.createMany([
    sweepPolicy("everything", sweeping({})),
    sweepPolicy("denied", sweeping({ kinds: ["secrets"], watch: true })),
    sweepPolicy("namespaces", sweeping({ kinds: ["namespaces"] })),
    sweepPolicy("ttl", { rule: "expired", kinds: ["cm"], watch: true, action: "delete" }),
    conditionalTtl("peek", { ttl: "0s", targets: [target("old", { kind: "Secret", name: "old" })] }),
  ]);
  await startService(SERVE, { kubeconfig: proxy.kubeconfig() });

  const binding = (of) => expect.stringContaining(`kubectl create rolebinding tenant -n ${of.name}`);
  await expect.poll(() => namespace.names("ConfigMap")).toEqual([]);
  await expect
    .poll(() => readyOf(namespace, "SweepPolicy", "denied"))
    .toMatchObject({ reason: "Forbidden", message: binding(namespace) });
  await expect
    .poll(() => readyOf(neighbour, "SweepPolicy", "no-rights"))
    .toMatchObject({ reason: "Forbidden", message: binding(neighbour) });
  await expect.poll(() => readyOf(namespace, "SweepPolicy", "namespaces")).toMatchObject({ reason: "InvalidPolicy" });
  await expect
    .poll(() => readyOf(namespace, "ConditionalTTL", "peek"))
    .toMatchObject({ reason: "TargetResolveError", message: binding(namespace) });

  expect(await namespace.names("Secret")).toEqual(["old"]);
  expect(await neighbour.names("ConfigMap")).toEqual(["old"]);
  const touches = proxy.requests(
    ({ path }) => /\/(configmaps|secrets)/.test(path) && !path.endsWith("kubesweep-pause"),
  );
  // Only the evidence is read as kubesweep: lists of metadata, which choose nothing.
  const isEvidence = ({ method, query, headers }) =>
    method === "GET" &&
    query.labelSelector !== "app=old" &&
    !query.watch &&
    headers.accept.includes("PartialObjectMetadataList");
  expect(
    new Set(touches.filter((request) => !isEvidence(request)).map(({ headers }) => headers["impersonate-user"])),
  ).toEqual(new Set([`system:serviceaccount:${namespace.name}:tenant`]));
  expect(touches.filter(({ path }) => !path.includes(namespace.name))).toEqual([]);
});

test("a ConditionalTTL waits at a target or a release that its tenant may not delete", async ({
  cluster,
  namespace,
  helm,
  installRelease,
  startService,
}) => {
  const grant = (rules) => cluster.grant(tenantOf(namespace), rules, namespace.name);
  await grant([
    { verbs: ["get", "list"], resources: ["configmaps"] },
    { verbs: ["delete"], resources: ["configmaps"], resourceNames: ["mine"] },
  ]);
  await installRelease("shop");
  await namespace.createMany([configMap("mine"), configMap("theirs")]);
  await namespace.createMany([
    conditionalTtl("targets", { ttl: "0s", targets: [target("mine"), target("theirs")] }),
    conditionalTtl("release", { ttl: "0s", helm: { release: "shop", delete: true } }),
  ]);
  await startService(SERVE);

  const advised = { message: expect.stringContaining("kubectl create rolebinding") };
  await expect.poll(() => eventsAbout(namespace, "targets", "DeleteTargetFailed")).toMatchObject([advised]);
  await expect.poll(() => eventsAbout(namespace, "release", "HelmUninstallFailed")).toMatchObject([advised]);
  expect(await namespace.names("ConfigMap")).toEqual(["shop", "theirs"]);
  expect(await namespace.names("ConditionalTTL")).toEqual(["release", "targets"]);

  await grant([{ verbs: ["*"], resources: ["configmaps", "secrets"] }]);
  await expect.poll(() => namespace.names("ConditionalTTL"), { timeout: 45_000 }).toEqual([]);
  expect(await namespace.names("ConfigMap")).toEqual(["shop-hook"]);
  expect((await helm(["list", "--short"])).stdout.trim()).toBe("");
});

test("a Secret's values reach no condition, status, Event, sink or log", async ({ namespace, sink, startService }) => {
  const repeated = {
    metadata: { annotations: { "kubectl.kubernetes.io/last-applied-configuration": "correct-horse" } },
  };
  await namespace.createMany([secret("read", OLD, repeated), secret("taken", {}, repeated)]);
  const cttl = (name: string, of: string, condition: string) =>
    conditionalTtl(name, {
      ttl: "0s",
      cloudEventSink: sink.origin,
      targets: [target("it", { kind: "secret", name: of })],
      conditions: [condition],
    });
  sink.answer = 503;
  await namespace.createMany([
    cttl("data", "read", "int(it.data.password) > 0"),
    cttl("annotation", "read", "it.metadata.annotations.exists(k, it.metadata.annotations[k].startsWith('c'))"),
    cttl("identity", "taken", "it.type == 'Opaque'"),
    sweepPolicy("where", sweeping({ kinds: ["secrets"], where: "has(object.data.password)" })),
  ]);
  const service = await startService(["serve", "--allow-sink", sink.origin, "--log-level", "debug"]);

  for (const name of ["data", "annotation"]) {
    await expect
      .poll(() => readyOf(namespace, "ConditionalTTL", name))
      .toMatchObject({ reason: "ConditionEvaluationError" });
  }
  await expect
    .poll(() => statusOf(namespace, "SweepPolicy", "where"))
    .toMatchObject({ lastRun: { counts: { kept: 1 } } });
  await expect.poll(() => sink.received[0]?.body.targets[0].state.metadata.name).toBe("taken");

  expect(await namespace.names("Secret")).toEqual(["read"]);
  const stored = await Promise.all(["ConditionalTTL", "SweepPolicy", "v1/Event"].map((kind) => namespace.list(kind)));
  const seen = JSON.stringify([stored, sink.received, service.process.stdout]);
  for (const value of ["correct-horse", btoa("correct-horse")]) expect(seen).not.toContain(value);
});

test("what a tenant may delete but not watch still goes when it expires", async ({
  cluster,
  namespace,
  startService,
}) => {
  await cluster.grant(
    tenantOf(namespace),
    [{ verbs: ["get", "list", "delete"], resources: ["configmaps"] }],
    namespace.name,
  );
  const service = await startService(SERVE);
  await namespace.createMany([withTtl("soon", "3s"), withTtl("later", "1h")]);
  await namespace.create(sweepPolicy("ttl", { rule: "expired", kinds: ["cm"], watch: true, action: "delete" }));

  await expect.poll(() => namespace.names("ConfigMap")).toEqual(["later"]);
  await expect.poll(() => service.process.stdout).toContain("may not list and watch ConfigMap");
});
