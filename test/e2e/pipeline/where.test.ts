import { expect } from "vitest";
import { configMap, deployment, secret } from "../../support/objects.ts";
import { onBothRunners, test } from "../../support/runners.ts";

onBothRunners((test) => {
  test("takes what meets the condition, and keeps what makes it an error", async ({ runner, namespace }) => {
    await namespace.createMany([
      deployment("idle", {}, { spec: { replicas: 0 } }),
      deployment("busy"),
      configMap("no-spec"),
    ]);

    const { code, direct } = await runner.sweep([
      "select",
      "--kinds",
      "deploy,cm",
      "--where",
      "object.spec.replicas == 0",
      "--yes",
    ]);

    expect([code, direct]).toEqual([0, { "Deployment/idle": "deleted", "ConfigMap/no-spec": "kept: where-error" }]);
    expect(await namespace.names("Deployment")).toEqual(["busy"]);
  });
});

test("lists only metadata for a condition that reads only metadata", async ({ runner, namespace, proxy }) => {
  await namespace.createMany([configMap("tmp-1"), configMap("config")]);
  const where =
    "object.kind == 'ConfigMap' && object.metadata.name.startsWith('tmp-') && time > timestamp('2001-01-01T00:00:00Z')";

  expect((await runner.sweep(["select", "--kinds", "cm", "--where", where, "--dry-run"])).outcomes).toEqual({
    "ConfigMap/tmp-1": "planned",
  });
  expect([...new Set(proxy.requests({ path: "/configmaps" }).map(({ headers }) => headers.accept))]).toEqual([
    expect.stringContaining("PartialObjectMetadataList"),
  ]);
});

test.for([
  "!has(object.data)",
  "object.data.password != 'guess'",
  "!object.metadata.annotations['kubectl.kubernetes.io/last-applied-configuration'].contains('guess')",
])("a Secret's values are an error to read, never an answer: %s", async (where, { runner, namespace }) => {
  const annotations = { "kubectl.kubernetes.io/last-applied-configuration": "correct-horse" };
  await namespace.create(secret("db", {}, { metadata: { annotations } }));

  const { outcomes, report } = await runner.sweep(["select", "--kinds", "secret", "--where", where, "--yes"]);

  expect(outcomes).toEqual({ "Secret/db": "kept: where-error" });
  expect(JSON.stringify(report)).not.toContain("correct-horse");
});

test("an expression that runs away is stopped, and keeps the object", async ({ runner, namespace }) => {
  await namespace.create(configMap("config"));
  const list = JSON.stringify(Array.from({ length: 100 }, (_, index) => index));
  const where = `cel.bind(l, ${list}, l.all(a, l.all(b, l.all(c, l.all(d, l.all(e, a + b + c + d + e >= 0))))))`;

  expect((await runner.sweep(["select", "--kinds", "cm", "--where", where, "--yes"])).outcomes).toEqual({
    "ConfigMap/config": "kept: where-error",
  });
});
