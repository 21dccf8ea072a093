import { expect } from "vitest";
import { expectFates } from "../../support/decision/fates.ts";
import { binding, controlledBy, mounting } from "../../support/decision/objects.ts";
import { builder, configMap, deployment, pod, secret, serviceAccount } from "../../support/objects.ts";
import { OLD } from "./fixtures.ts";
import { test } from "./places.ts";

const limitRange = builder("v1", "LimitRange", () => ({
  spec: { limits: [{ type: "Container", max: { memory: "1Gi" } }] },
}));
const quota = builder("v1", "ResourceQuota");

test("a pod is created only once its account, binding, limits and config are there", async ({
  namespace,
  place,
  proxy,
}) => {
  const needs = [
    serviceAccount("web", OLD),
    {
      ...binding("RoleBinding", "web", "view", { namespace: namespace.name, name: "web" }),
      metadata: { name: "web", labels: OLD },
    },
    limitRange("web", OLD),
    configMap("web", OLD),
  ];
  const kinds = needs.map(({ kind }) => kind);
  await namespace.create(pod("web", OLD, { spec: { serviceAccountName: "web", ...mounting("ConfigMap/web").spec } }));
  await namespace.createMany(needs);
  const { id, counts } = await place.collect("old", { kinds: ["Pod", ...kinds] });
  expect(counts.deleted).toBe(5);
  const answeredBefore: string[] = [];
  proxy.intercept({ method: "POST", path: "/pods" }, () => {
    const created = proxy.requests({ method: "POST" }).filter(({ status }) => status === 201);
    answeredBefore.push(...created.map(({ body }) => body.kind));
  });

  expect((await place.library.restore(id)).counts).toMatchObject({ restored: 5, failed: 0 });

  expect(answeredBefore).toEqual(expect.arrayContaining(kinds));
});

test("a restored quota turns away none of the pods that ran under it", async ({ namespace, place, proxy }) => {
  // A quota that is lowered leaves the pods that are already there.
  const hard = { pods: "1" };
  await namespace.createMany([pod("a", OLD), pod("b", OLD)]);
  await namespace.create(quota("lowered", OLD, { spec: { hard } }));
  const { id, counts } = await place.collect("old", { kinds: ["Pod", "ResourceQuota"] });
  expect(counts.deleted).toBe(3);
  // The testbed has no quota controller, and a quota counts only once it has a status.
  proxy.intercept({ method: "POST", path: "/resourcequotas" }, ({ rewrite }) =>
    rewrite(async () => {
      const used = { pods: `${(await namespace.names("Pod")).length}` };
      await namespace.patchStatus("ResourceQuota", "lowered", { hard, used });
    }),
  );

  expect((await place.library.restore(id)).counts).toMatchObject({ restored: 3, failed: 0 });

  expect(await namespace.names("Pod")).toEqual(["a", "b"]);
});

test("an owned Secret is there before its owner, and ends up linked to it", async ({ namespace, place, proxy }) => {
  const owner = await namespace.create(deployment("database", OLD, { spec: { replicas: 0 } }));
  await namespace.create(secret("password", {}, controlledBy(owner)));
  const { id } = await place.collect("old", { kinds: ["Deployment"] });
  await expectFates(namespace, { gone: ["Deployment/database", "Secret/password"] });
  const seenByOperator: string[] = [];
  proxy.intercept({ method: "POST", path: "/deployments" }, async () => {
    seenByOperator.push(...(await namespace.names("Secret")));
  });

  expect((await place.library.restore(id)).counts.failed).toBe(0);

  expect(seenByOperator).toEqual(["password"]);
  await expectFates(namespace, { live: ["Deployment/database", "Secret/password"] });
  expect(await namespace.get("Secret", "password")).toMatchObject({
    data: { password: btoa("correct-horse") },
    ...controlledBy(await namespace.get("Deployment", "database")),
  });
});
