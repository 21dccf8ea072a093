import { expect } from "vitest";
import { expectFates, phaseOf } from "../../support/decision/fates.ts";
import { KEEP, mounting, OLD, ownedBy } from "../../support/decision/objects.ts";
import { configMap, pod, secret } from "../../support/objects.ts";
import { onBothRunners, outcomesOf } from "../../support/runners.ts";

onBothRunners((test) => {
  test("what became needed or marked while the plan was held stays, and the plan does not grow", async ({
    runner,
    namespace,
  }) => {
    const owner = await namespace.create(configMap("owner", OLD));
    await namespace.createMany([
      ...["mounted", "released", "dead"].map((name) => secret(name, OLD)),
      pod("early", {}, mounting("Secret/released")),
    ]);
    const { report, approve } = await runner.plan({ rule: "unused", selector: "app=old", olderThan: "0s" });
    expect(outcomesOf(report)).toEqual({
      "ConfigMap/owner": "planned",
      "Secret/mounted": "planned",
      "Secret/dead": "planned",
      "Secret/released": "kept: in-use",
    });

    await namespace.createMany([pod("late", {}, mounting("Secret/mounted")), secret("marked", KEEP, ownedBy(owner))]);
    await namespace.delete("Pod", "early");
    const outcomes = await approve();

    await expectFates(namespace, {
      live: ["Secret/mounted", "ConfigMap/owner", "Secret/marked", "Secret/released"],
      gone: ["Secret/dead"],
    });
    expect(outcomes).toEqual({
      "ConfigMap/owner": "kept: holds-kept",
      "Secret/mounted": "kept: in-use",
      "Secret/dead": "deleted",
      "Secret/released": expect.stringMatching(/^kept/),
    });
  });

  test("a Namespace stays if a marker appears in it while the plan is held, or during the sweep", async ({
    runner,
    cluster,
    namespace,
    proxy,
  }) => {
    const [whileHeld, inSweep, dead] = await Promise.all([1, 2, 3].map(() => cluster.createNamespace({ labels: OLD })));
    await namespace.create(configMap("first", OLD));
    const { report, approve } = await runner.plan({
      rule: "select",
      selector: "app=old",
      kinds: ["Namespace", "ConfigMap"],
      namespaces: [namespace, whileHeld, inSweep, dead].map(({ name }) => name),
    });
    expect(report.counts.planned).toBe(4);

    await whileHeld.create(secret("marked", KEEP));
    // Namespaces go after ConfigMaps, so this comes after the last review and before their turn.
    const marking = proxy.intercept({ method: "DELETE", path: "/first" }, () => inSweep.create(secret("marked", KEEP)));
    const outcomes = await approve();

    expect(marking.hits).toBe(1);
    expect([await phaseOf(cluster, whileHeld.name), await phaseOf(cluster, inSweep.name)]).toEqual([
      "Active",
      "Active",
    ]);
    expect(await phaseOf(cluster, dead.name)).not.toBe("Active");
    expect(outcomes).toMatchObject({
      [`Namespace/${whileHeld.name}`]: "kept: holds-kept",
      [`Namespace/${inSweep.name}`]: "kept: holds-kept",
      [`Namespace/${dead.name}`]: "deleted",
    });
  });
});
