import { expect } from "vitest";
import { json, OLD } from "../e2e/undo/fixtures.ts";
import { test } from "../e2e/undo/places.ts";
import { naming, phaseOf, rowOf } from "../support/decision/fates.ts";
import { builder, configMap, secret } from "../support/objects.ts";

const RBAC = "rbac.authorization.k8s.io";
const role = builder(`${RBAC}/v1`, "Role");

test("a dry run names the chart's value for each right that the workers lack, and creates nothing", async ({
  cluster,
  namespace,
  startService,
  sweep,
}) => {
  const { token } = await cluster.identity([
    { verbs: ["get", "list", "watch", "delete"], apiGroups: ["*"], resources: ["*"] },
    { verbs: ["create", "patch"], resources: ["configmaps"] },
    { verbs: ["create", "patch"], apiGroups: [RBAC], resources: ["roles"] },
  ]);
  const allowing = (verb: string) => ({ rules: [{ apiGroups: [""], resources: ["pods"], verbs: [verb] }] });
  await namespace.createMany([
    configMap("allowed", OLD),
    secret("forbidden", OLD),
    role("narrow", OLD, allowing("get")),
    role("wide", OLD, allowing("create")),
  ]);
  const kubeconfig = cluster.kubeconfig({ namespace: namespace.name, token });
  const { kubesweep: cli } = await startService(["serve"], { kubeconfig });
  const id = await sweep(["--kinds", "cm,secret,role"], cli);

  const plan = await json(cli, ["restore", id, "--dry-run"], { code: 1 });

  expect(plan.objects).toMatchObject([
    { name: "allowed", outcome: "planned" },
    { name: "narrow", outcome: "planned" },
    { name: "wide", outcome: "failed", message: naming("rbac.restoreRoles") },
    { name: "forbidden", outcome: "failed", message: expect.stringMatching(/rbac\.restore\b/) },
  ]);
  expect([await namespace.names("ConfigMap", "app=old"), await namespace.names("Role")]).toEqual([[], []]);
});

test("a dry run says that an object's Namespace is gone", async ({ cluster, place }) => {
  const doomed = await cluster.createNamespace();
  await doomed.create(configMap("homeless", OLD));
  const { id } = await place.collect("old", { namespaces: [doomed.name] });
  await cluster.delete("Namespace", doomed.name);
  await expect.poll(() => phaseOf(cluster, doomed.name), { timeout: 60_000 }).toBe("Gone");

  const plan = await json(place.cli, ["restore", id, "--dry-run"], { code: 1 });

  expect(rowOf(plan, "ConfigMap/homeless")).toMatchObject({ outcome: "failed", message: naming(doomed.name) });
});
