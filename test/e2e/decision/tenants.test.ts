import { expect } from "vitest";
import { statusOf, sweepPolicy } from "../../support/custom-resources.ts";
import { defineKind } from "../../support/decision/custom-kinds.ts";
import { expectFates, keptFor, made, rowOf } from "../../support/decision/fates.ts";
import { binding, KEEP, OLD, ownedBy, persistentVolume } from "../../support/decision/objects.ts";
import { builder, configMap, deployment, secret } from "../../support/objects.ts";
import { outcomesOf } from "../../support/runners.ts";
import { test } from "../../support/watching.ts";
import { uniqueName } from "../../testbed/identities.ts";

test("a tenant with only edit collects, heeds kinds that it can't read, and is told of nothing outside", async ({
  cluster,
  namespace,
  proxy,
  startService,
}) => {
  const { name: here } = namespace;
  const user = `system:serviceaccount:${here}:tenant`;
  await namespace.create(binding("RoleBinding", "tenant", "edit", { namespace: here, name: "tenant" }));
  const statusAsTenant = async (kind: string) =>
    (await cluster.api.request("GET", await namespace.path(kind), { headers: { "impersonate-user": user } })).status;
  await expect.poll(() => statusAsTenant("Secret")).toBe(200);
  const issuer = await defineKind(cluster, "Issuer");
  expect(await statusAsTenant(issuer.kind)).toBe(403);

  const neighbour = await cluster.createNamespace();
  const [volume, ingress] = [uniqueName("volume"), uniqueName("ingress")];
  await cluster.create(persistentVolume(volume, { nodeStageSecretRef: { namespace: here, name: "of-volume" } }));
  await neighbour.create(
    builder("networking.k8s.io/v1", "Ingress")(
      ingress,
      {},
      {
        metadata: { annotations: { "nginx.ingress.kubernetes.io/auth-tls-secret": `${here}/of-ingress` } },
        spec: { defaultBackend: { service: { name: "web", port: { number: 80 } } } },
      },
    ),
  );
  const holder = await namespace.create(configMap("holder", OLD));
  await namespace.createMany([
    ...["of-issuer", "of-volume", "of-ingress", "dead"].map((name) => secret(name, OLD)),
    deployment("dead", OLD),
  ]);
  await namespace.apply(issuer.build("authority", {}, { spec: { ca: { secretName: "of-issuer" } } }));
  await namespace.apply(issuer.build("marked", KEEP, ownedBy(holder)));
  const [pod] = await made(namespace, "Pod", "workload=dead");
  await namespace.create(sweepPolicy("old", { rule: "select", selector: "app=old", action: "delete" }));

  const service = await startService(["serve", "--tenant-service-account", "tenant"], {
    kubeconfig: proxy.kubeconfig(),
  });
  await expect.poll(() => statusOf(namespace, "SweepPolicy", "old")).toMatchObject({ lastRun: { state: "done" } });

  const needed = ["Secret/of-issuer", "Secret/of-volume", "Secret/of-ingress"];
  await expectFates(namespace, {
    live: [...needed, "ConfigMap/holder"],
    gone: ["Secret/dead", "Deployment/dead", pod],
  });
  const status = await statusOf(namespace, "SweepPolicy", "old");
  const { body: report } = await service.api("GET", `/runs/${status.lastRun.id}`);
  expect(report.gaps).toEqual([]);
  expect(needed.map((ref) => rowOf(report, ref))).toMatchObject(needed.map(() => keptFor("in-use")));
  expect(outcomesOf(report)).toMatchObject({ "ConfigMap/holder": "kept: holds-kept", [pod]: "cascaded" });
  const told = JSON.stringify([report, status, await namespace.list("v1/Event")]);
  expect([neighbour.name, volume, ingress].filter((name) => told.includes(name))).toEqual([]);
  const deleters = proxy.requests({ method: "DELETE" }).map(({ headers }) => headers["impersonate-user"]);
  expect(deleters).toEqual([user, user]);
});
