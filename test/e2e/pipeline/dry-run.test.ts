import { expect } from "vitest";
import { configMap, lease, pod } from "../../support/objects.ts";
import { manifest, onBothRunners } from "../../support/runners.ts";

onBothRunners((test) => {
  test("every rule plans the same dry as for real, and writes nothing dry", async ({
    runner,
    cluster,
    namespace,
    proxy,
  }) => {
    const expires = { metadata: { annotations: { "kubesweep.dev/expires": "2001-01-01" } } };
    await namespace.createMany([
      configMap("selected", { rule: "select" }),
      configMap("wanted", { rule: "prune" }),
      configMap("pruned", { rule: "prune" }),
      configMap("expired", {}, expires),
      configMap("unused", { rule: "unused" }),
      pod("evicted", {}, { status: { phase: "Failed", reason: "Evicted" } }),
    ]);
    await cluster
      .in("kube-node-lease")
      .create(lease(namespace.name, { suite: namespace.name }, { spec: { renewTime: "2001-01-01T00:00:00.000000Z" } }));
    const commands = {
      "ConfigMap/selected": ["select", "-l", "rule=select"],
      "ConfigMap/pruned": ["prune", "-f", "-", "-l", "rule=prune"],
      "ConfigMap/expired": ["expired"],
      "ConfigMap/unused": ["unused", "-l", "rule=unused", "--older-than", "0s"],
      "Pod/evicted": ["pods"],
      [`Lease/${namespace.name}`]: ["leases", "-l", `suite=${namespace.name}`],
    };
    const runAll = (flag: string) =>
      Promise.all(Object.values(commands).map((args) => runner.sweep([...args, flag], manifest(configMap("wanted")))));
    const expected = (outcome: string) => Object.keys(commands).map((object) => [0, { [object]: outcome }]);

    expect((await runAll("--dry-run")).map(({ code, outcomes }) => [code, outcomes])).toEqual(expected("planned"));
    expect(proxy.requests(({ method, path }) => method !== "GET" && !path.includes("selfsubject"))).toEqual([]);

    expect((await runAll("--yes")).map(({ code, outcomes }) => [code, outcomes])).toEqual(expected("deleted"));
    expect(await namespace.names("ConfigMap")).toEqual(["wanted"]);
  });
});
