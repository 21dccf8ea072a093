import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "vitest";
import { configMap, pod } from "../../support/objects.ts";
import { manifest, onBothRunners, test } from "../../support/runners.ts";
import { startFaultProxy } from "../../testbed/fault-proxy.ts";
import { reservePort } from "../../testbed/ports.ts";

const EVICTED = { status: { phase: "Failed", reason: "Evicted" } };

onBothRunners((test) => {
  test("sweeps one cluster without waiting for another that never answers", async ({
    startRunner,
    cluster,
    namespace,
  }) => {
    await namespace.createMany([pod("evicted", {}, EVICTED), pod("live")]);
    const silent = await startFaultProxy(cluster);
    silent.intercept({}, ({ hang }) => hang());
    const runner = await startRunner({ contexts: [{ name: "seed" }, { name: "shoot", server: silent.url }] });

    const sweeping = runner.sweep(["pods", "--context", "shoot", "--context", "seed", "--yes"]);
    await expect.poll(() => namespace.names("Pod")).toEqual(["live"]);
    await silent.stop();

    expect(await sweeping).toMatchObject({
      code: 1,
      report: [
        { cluster: "shoot", state: "failed", stop: { reason: "unreachable" } },
        { cluster: "seed", state: "done", counts: { deleted: 1 } },
      ],
    });
  });

  test("runs each policy of a file, and deletes only for those that may", async ({ runner, namespace, home }) => {
    await namespace.createMany(["reported", "deleted"].map((name) => configMap(name, { fate: name })));
    const policy = (kind: string, name: string, spec: object) => ({
      apiVersion: "kubesweep.dev/v1alpha1",
      kind,
      metadata: { name, namespace: namespace.name },
      spec: { rule: "select", selector: `fate=${name}`, ...spec },
    });
    const policies = [
      policy("ClusterSweepPolicy", "reported", { action: "report", namespaces: [namespace.name] }),
      policy("SweepPolicy", "deleted", { every: "1h" }),
    ];
    await writeFile(join(home, "policies.yaml"), manifest(...policies));

    const { code, report } = await runner.sweep(["run", "-f", "policies.yaml", "--yes"]);

    expect(code).toBe(0);
    expect(report.map(({ policy, counts }) => [policy, counts.planned, counts.deleted])).toEqual([
      ["reported", 1, 0],
      [`${namespace.name}/deleted`, 1, 1],
    ]);
    expect(await namespace.names("ConfigMap")).toEqual(["reported"]);
  });
});

test("uses each context's own namespace, and reports a cluster that is down beside the others", async ({
  kubesweep,
  cluster,
  namespace,
}) => {
  const other = await cluster.createNamespace();
  for (const space of [namespace, other])
    await space.createMany([configMap("wanted", { app: "shop" }), configMap("old", { app: "shop" })]);
  const down = { name: "down", server: `https://127.0.0.1:${await reservePort()}` };
  const kubeconfig = cluster.kubeconfig([
    { name: "a", namespace: namespace.name },
    { name: "b", namespace: other.name },
    down,
  ]);
  const prune = (...contexts: string[]) =>
    kubesweep(
      ["prune", "-f", "-", "-l", "app=shop", "--yes", "-o", "json", ...contexts.flatMap((name) => ["--context", name])],
      { kubeconfig, input: manifest(configMap("wanted")) },
    );

  expect(await prune("a", "misspelt")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("It has: a, b, down"),
  });
  expect(await namespace.names("ConfigMap")).toEqual(["old", "wanted"]);

  const { code, stdout } = await prune("a", "b", "down");
  expect([code, JSON.parse(stdout).map(({ cluster, state }) => `${cluster} ${state}`)]).toEqual([
    1,
    ["a done", "b done", "down failed"],
  ]);
  for (const space of [namespace, other]) expect(await space.names("ConfigMap")).toEqual(["wanted"]);
});
