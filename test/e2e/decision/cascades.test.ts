import { expect } from "vitest";
import { expectFates, made, naming, rowOf, settle } from "../../support/decision/fates.ts";
import { labelledThroughout, OLD, ownedBy, SELECT } from "../../support/decision/objects.ts";
import { builder, configMap, secret, service } from "../../support/objects.ts";
import { onBothRunners, outcomesOf, test } from "../../support/runners.ts";
import type { Json } from "../../testbed/api.ts";
import type { Namespace } from "../../testbed/cluster.ts";

const namesOf = (report: Json, outcome: string) =>
  report.objects.filter((row) => row.outcome === outcome).map(({ name }) => name);

/** Selected ConfigMaps, each of which owns an unlabelled Secret of its own name. */
async function createOwners(namespace: Namespace, names: string[]): Promise<void> {
  const owners = await namespace.createMany(names.map((name) => configMap(name, OLD)));
  await namespace.createMany(
    owners.map((metadata) => secret(metadata.name, {}, ownedBy({ apiVersion: "v1", kind: "ConfigMap", metadata }))),
  );
}

onBothRunners((test) => {
  test("what goes with a Deployment or a Service is reported as cascaded, in the plan and in the result", async ({
    runner,
    namespace,
  }) => {
    const web = await namespace.create(labelledThroughout("web", OLD, 2));
    const event = builder("v1", "Event")("of-web", OLD, {
      ...ownedBy(web),
      involvedObject: { kind: "Deployment", namespace: namespace.name, name: "web", uid: web.metadata.uid },
    });
    await namespace.createMany([service("web", OLD), labelledThroughout("live", {}), service("live"), event]);
    const ofDeployment = [
      ...(await made(namespace, "Pod", "app=old", 2)),
      ...(await made(namespace, "ReplicaSet", "app=old")),
    ];
    const ofService = [
      ...(await made(namespace, "Endpoints", "app=old")),
      ...(await made(namespace, "EndpointSlice", "app=old")),
    ];
    const live = ["Deployment/live", "Service/live", ...(await made(namespace, "Pod", "workload=live"))];
    const cascaded = Object.fromEntries([...ofDeployment, ...ofService].map((ref) => [ref, "cascaded"]));

    const plan = await runner.sweep(["select", "-l", "app=old", "--dry-run"]);
    // The limit counts direct deletes alone.
    const { code, report, outcomes } = await runner.sweep([...SELECT, "--max-deletes", "2"]);

    await expectFates(namespace, { live, gone: ["Deployment/web", "Service/web", ...ofDeployment, ...ofService] });
    expect(outcomes).toEqual({ "Deployment/web": "deleted", "Service/web": "deleted", ...cascaded });
    expect(plan.outcomes).toEqual({ "Deployment/web": "planned", "Service/web": "planned", ...cascaded });
    expect([code, report.counts]).toEqual([0, { planned: 2, deleted: 2, cascaded: 5, gone: 0, kept: 0, failed: 0 }]);
    expect(plan.report.counts).toMatchObject({ planned: 2, deleted: 0, cascaded: 5 });
    expect(rowOf(report, "Deployment/web").message).toMatch(/; takes 1 ReplicaSet, 2 Pods$/);
    for (const ref of ofDeployment) {
      expect(rowOf(report, ref)).toMatchObject({
        reason: "cascade",
        message: "goes with Deployment/web",
        with: { group: "apps", kind: "Deployment", namespace: namespace.name, name: "web", uid: web.metadata.uid },
      });
    }
    for (const ref of ofService) expect(rowOf(report, ref).with).toMatchObject({ kind: "Service", name: "web" });
  });
});

test("nothing is reported as cascaded from an owner whose delete was refused", async ({ runner, namespace, proxy }) => {
  await createOwners(namespace, ["refused", "dead"]);
  const owners = await Promise.all(["refused", "dead"].map((name) => namespace.get("ConfigMap", name)));
  await namespace.create(secret("of-both", {}, ownedBy(...owners)));
  proxy.intercept({ method: "DELETE", path: "/configmaps/refused" }, ({ respond }) => respond(403));

  const { code, report, outcomes } = await runner.sweep(SELECT);

  await expectFates(namespace, {
    live: ["ConfigMap/refused", "Secret/refused", "Secret/of-both"],
    gone: ["ConfigMap/dead", "Secret/dead"],
  });
  expect([code, outcomes["ConfigMap/refused"]]).toEqual([1, "failed"]);
  expect(namesOf(report, "cascaded")).toEqual(["dead"]);
  expect(report.counts).toMatchObject({ deleted: 1, failed: 1, cascaded: 1 });
});

test("a run that is interrupted reports as cascaded exactly what went", async ({
  spawnKubesweep,
  namespace,
  proxy,
}) => {
  const names = Array.from({ length: 250 }, (_, index) => `owner-${index}`);
  await createOwners(namespace, names);
  const cli = spawnKubesweep([...SELECT, "--kinds", "cm", "--concurrency", "1", "--qps", "100", "-o", "json"], {
    kubeconfig: proxy.kubeconfig(),
    input: "",
  });
  const isFifthDelete = ({ method }) => method === "DELETE" && proxy.requests({ method }).length === 5;
  proxy.intercept(isFifthDelete, () => cli.signal("SIGINT"), { times: 1 });

  const report = JSON.parse((await cli.exited).stdout);

  const left = await namespace.names("ConfigMap");
  const went = names.filter((name) => !left.includes(name)).sort();
  await expect.poll(() => namespace.names("Secret")).toEqual(left);
  expect([report.state, left.length > 0, went.length > 0]).toEqual(["cancelled", true, true]);
  expect(namesOf(report, "cascaded").sort()).toEqual(went);
  expect(report.counts).toMatchObject({ deleted: went.length, cascaded: went.length });
});

test("a service counts what cascaded in its metrics, and nothing for a plan that was cancelled", async ({
  namespace,
  startService,
}) => {
  await createOwners(namespace, ["a", "b"]);
  const service = await startService(["serve"]);
  const submit = async (action: string) => {
    const policy = { rule: "select", namespaces: [namespace.name], selector: "app=old", action };
    return (await service.api("POST", "/runs?wait=30s", policy)).body;
  };
  const cascadedInMetrics = async () => {
    const metrics = await (await fetch(`${service.url}/metrics`)).text();
    const samples = metrics.matchAll(/^kubesweep_objects_total\{.*outcome="cascaded".*\} (\d+)$/gm);
    return [...samples].reduce((sum, [, value]) => sum + Number(value), 0);
  };

  const held = await submit("approve");
  expect(held).toMatchObject({ state: "held", counts: { planned: 2, cascaded: 2 } });
  await service.api("POST", `/runs/${held.id}/cancel`);
  const reportOfHeld = async () => (await service.api("GET", `/runs/${held.id}`)).body;
  await expect.poll(reportOfHeld).toMatchObject({ state: "cancelled", counts: { cascaded: 0 } });
  expect(namesOf(await reportOfHeld(), "cascaded")).toEqual([]);
  await settle(namespace);
  expect(await namespace.names("Secret")).toEqual(["a", "b"]);

  const swept = await submit("delete");

  await expectFates(namespace, { gone: Object.keys(outcomesOf(swept)) });
  expect(rowOf(swept, "ConfigMap/a").message).toEqual(naming("takes 1 Secret"));
  await expect.poll(cascadedInMetrics).toBe(2);
  const { body } = await service.api("GET", `/runs/${swept.id}?outcome=cascaded`);
  expect(outcomesOf(body)).toEqual({ "Secret/a": "cascaded", "Secret/b": "cascaded" });
});
