import { expect } from "vitest";
import { builder, configMap, secret, service } from "../../support/objects.ts";
import { onBothRunners, test } from "../../support/runners.ts";
import { until } from "../../testbed/poll.ts";

const SHOP = { app: "shop" };
const SELECT = ["select", "-l", "app=shop", "--yes"];
const numbered = (count: number) => Array.from({ length: count }, (_, index) => configMap(`old-${index}`, SHOP));

onBothRunners((test) => {
  test("sweeps the rest beside a broken API group and a list that hangs, and names both gaps", async ({
    startRunner,
    cluster,
    namespace,
    proxy,
  }) => {
    await cluster.breakApiGroup("broken.example.com");
    await cluster.breakApiGroup("metrics.k8s.io", "v1beta1");
    await namespace.createMany([configMap("old", SHOP), secret("unseen", SHOP)]);
    proxy.intercept({ method: "GET", path: "/secrets" }, ({ hang }) => hang());
    const runner = await startRunner({ flags: ["--request-timeout", "1500ms"] });

    const { code, report, outcomes } = await runner.sweep(SELECT);

    expect(code).toBe(4);
    expect(outcomes).toEqual({ "ConfigMap/old": "deleted" });
    expect(report.gaps).toMatchObject([
      { group: "broken.example.com", kind: "", reason: "unavailable" },
      { group: "", kind: "Secret", reason: "unavailable" },
    ]);
    expect(await namespace.names("Secret")).toEqual(["unseen"]);
  });

  test("takes what a limited identity may, and meets no 403", async ({ startRunner, cluster, namespace, proxy }) => {
    const { token } = await cluster.identity(
      [
        { verbs: ["list", "delete"], resources: ["configmaps"] },
        { verbs: ["get", "list"], resources: ["secrets"] },
        { verbs: ["delete"], resources: ["secrets"], resourceNames: ["allowed"] },
        { verbs: ["delete"], resources: ["services"] },
        { verbs: ["list", "delete"], resources: ["serviceaccounts"], resourceNames: ["by-name"] },
      ],
      namespace.name,
    );
    const account = builder("v1", "ServiceAccount");
    await namespace.createMany([
      configMap("old", SHOP),
      secret("allowed", SHOP),
      secret("other", SHOP),
      service("unlisted", SHOP),
      account("by-name", SHOP),
      account("other", SHOP),
    ]);
    const runner = await startRunner({ contexts: { token } });

    const { code, report, outcomes } = await runner.sweep(SELECT);

    expect(code).toBe(0);
    expect(outcomes).toEqual({
      "ConfigMap/old": "deleted",
      "Secret/allowed": "deleted",
      "ServiceAccount/by-name": "deleted",
    });
    expect(report.notes.join()).toMatch(/Left out \d+ kinds/);
    expect(await namespace.names("Secret", "app")).toEqual(["other"]);
    expect(await namespace.names("Service")).toEqual(["unlisted"]);
    const ofTheRun = ({ path }) => path.includes(`/namespaces/${namespace.name}/`) && !path.endsWith("kubesweep-pause");
    expect(proxy.requests(ofTheRun).filter(({ status }) => status === 403)).toEqual([]);

    expect(await runner.sweep([...SELECT, "--kinds", "cm,svc"])).toMatchObject({
      code: 4,
      report: { gaps: [{ kind: "Service", reason: "forbidden" }] },
    });
    expect(await runner.sweep([...SELECT, "-n", "default"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("Nothing is permitted"),
    });
  });

  test("one refused delete and one vanished object end nothing else", async ({ runner, cluster, namespace, proxy }) => {
    await namespace.createMany(["protected", "vanishing", "ordinary"].map((name) => configMap(name, SHOP)));
    const admission = (kind: string, spec: object) =>
      cluster.create(builder("admissionregistration.k8s.io/v1", kind)(namespace.name, {}, { spec }));
    await admission("ValidatingAdmissionPolicy", {
      matchConstraints: {
        resourceRules: [{ apiGroups: [""], apiVersions: ["v1"], operations: ["DELETE"], resources: ["configmaps"] }],
      },
      validations: [
        {
          expression: `oldObject.metadata.name != 'protected' || request.namespace != '${namespace.name}'`,
          message: "it is protected",
        },
      ],
    });
    await admission("ValidatingAdmissionPolicyBinding", { policyName: namespace.name, validationActions: ["Deny"] });
    const path = await namespace.path("ConfigMap", "protected");
    const isRefused = async () =>
      (await cluster.api.request("DELETE", path, { body: { dryRun: ["All"] } })).status !== 200;
    await until("the admission policy", isRefused);
    proxy.intercept({ method: "DELETE", path: "/vanishing" }, () => namespace.delete("ConfigMap", "vanishing"));

    const { code, report } = await runner.sweep(SELECT);

    expect(code).toBe(1);
    expect(report.counts).toEqual({ planned: 3, deleted: 1, gone: 1, cascaded: 0, failed: 1, kept: 0 });
    expect(report.objects.find(({ name }) => name === "protected").message).toContain("it is protected");
    expect(await namespace.names("ConfigMap")).toEqual(["protected"]);

    await cluster.delete("ValidatingAdmissionPolicyBinding", namespace.name);
    await until("the admission policy to go", async () => !(await isRefused()));
    expect(await runner.sweep(SELECT)).toMatchObject({ code: 0, outcomes: { "ConfigMap/protected": "deleted" } });
  });

  test("finds everything once through an empty page, an expired token and a 429", async ({
    runner,
    namespace,
    proxy,
  }) => {
    await namespace.createMany([...numbered(30), configMap("live")]);
    const list = { method: "GET", path: "/configmaps" };
    const cutTo =
      (count: number) =>
      ({ rewrite }) =>
        rewrite((page) => ({ ...page, items: page.items.slice(0, count), metadata: { continue: "token" } }));
    proxy.intercept(list, cutTo(0), { times: 1 });
    proxy.intercept(list, ({ respond }) => respond(410), { times: 1 });
    proxy.intercept(list, cutTo(10), { times: 1 });
    proxy.intercept(list, ({ respond }) => respond(410), { times: 1 });
    proxy.intercept(list, ({ respond }) => respond(429, undefined, { "retry-after": "1" }), { times: 1 });

    const { code, report } = await runner.sweep(SELECT);

    expect(code).toBe(0);
    expect(report.counts).toMatchObject({ planned: 30, deleted: 30 });
    expect(proxy.requests({ method: "DELETE" })).toHaveLength(30);
    expect(await namespace.names("ConfigMap")).toEqual(["live"]);
    const [throttled, retried] = proxy.requests(list).slice(4);
    expect(retried.time - throttled.time).toBeGreaterThanOrEqual(1000);
  });

  test("repeats a delete after a 500 or a broken connection, and counts each object once", async ({
    runner,
    namespace,
    proxy,
  }) => {
    await namespace.createMany([...numbered(3), configMap("live")]);
    proxy.intercept({ method: "DELETE", path: "/old-0" }, ({ respond }) => respond(500), { times: 2 });
    proxy.intercept({ method: "DELETE", path: "/old-1" }, ({ drop }) => drop(), { times: 1 });
    proxy.intercept({ method: "DELETE", path: "/old-2" }, ({ dropResponse }) => dropResponse(), { times: 1 });

    expect(await runner.sweep(SELECT)).toMatchObject({
      code: 0,
      outcomes: { "ConfigMap/old-0": "deleted", "ConfigMap/old-1": "deleted", "ConfigMap/old-2": "gone" },
    });
    expect(await namespace.names("ConfigMap")).toEqual(["live"]);
  });
});

test("matches the selector again, for a server that ignores it", async ({ runner, cluster, namespace, proxy }) => {
  await namespace.createMany([configMap("old", SHOP), configMap("live", { app: "other" })]);
  proxy.intercept({ method: "GET", path: "/configmaps" }, async ({ request, respond }) =>
    respond(200, await cluster.api.call("GET", request.path)),
  );

  expect((await runner.sweep(SELECT)).outcomes).toEqual({ "ConfigMap/old": "deleted" });
  expect(await namespace.names("ConfigMap")).toEqual(["live"]);
});

test("a 404 that names no object is a failed delete, not a gone one", async ({ runner, namespace, proxy }) => {
  await namespace.create(configMap("old", SHOP));
  proxy.intercept({ method: "DELETE" }, ({ respond }) => respond(404, "no such route"));

  expect(await runner.sweep(SELECT)).toMatchObject({ code: 1, outcomes: { "ConfigMap/old": "failed" } });
});

test("waits for a server that has lost its storage, instead of failing each delete", async ({
  runner,
  namespace,
  proxy,
}) => {
  await namespace.create(configMap("old", SHOP));
  proxy.intercept(
    ({ method, path }) => method === "DELETE" || path === "/livez",
    ({ respond }) => respond(500),
    { times: 5 },
  );

  expect(await runner.sweep(SELECT)).toMatchObject({ code: 0, outcomes: { "ConfigMap/old": "deleted" } });
});

test("asks about each kind where the authorizer can't list its rules", async ({
  startRunner,
  cluster,
  namespace,
  proxy,
}) => {
  const { token } = await cluster.identity(
    [{ verbs: ["get", "list", "delete"], resources: ["configmaps"] }],
    namespace.name,
  );
  await namespace.createMany([configMap("old", SHOP), secret("forbidden", SHOP)]);
  proxy.intercept({ path: "/selfsubjectrulesreviews" }, ({ rewrite }) =>
    rewrite((review) => ({ ...review, status: { incomplete: true, resourceRules: [] } })),
  );

  const runner = await startRunner({ contexts: { token } });

  expect(await runner.sweep(SELECT)).toMatchObject({ code: 0, outcomes: { "ConfigMap/old": "deleted" } });
  expect(proxy.requests(({ status }) => status === 403)).toEqual([]);
});

test("keeps a Namespace whose contents can't all be read", async ({ runner, cluster, proxy }) => {
  const preview = await cluster.createNamespace({ labels: SHOP });
  proxy.intercept({ method: "GET", path: "/persistentvolumeclaims" }, ({ respond }) => respond(403));

  const { code, outcomes } = await runner.sweep([...SELECT, "--kinds", "ns", "-n", preview.name]);

  expect([code, outcomes]).toEqual([4, { [`Namespace/${preview.name}`]: "kept: holds-kept" }]);
});
