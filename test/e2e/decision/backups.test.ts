import { expect } from "vitest";
import { outputOf } from "../../support/decision/charts.ts";
import { expectFates, made } from "../../support/decision/fates.ts";
import { controlledBy, OLD, ownedBy, SELECT } from "../../support/decision/objects.ts";
import { configMap, deployment, secret } from "../../support/objects.ts";
import { outcomesOf, test } from "../../support/runners.ts";

test("what cascades comes back with its owner, even what was made while the plan was held", async ({
  runner,
  namespace,
  proxy,
  kubesweep,
}) => {
  const owner = await namespace.create(deployment("web", OLD));
  const early = await namespace.create(secret("early", {}, controlledBy(owner)));
  await namespace.create(configMap("deep", {}, ownedBy(early)));
  const pods = await made(namespace, "Pod", "workload=web");
  const { report, approve } = await runner.plan({ rule: "select", selector: "app=old" });
  await namespace.create(secret("late", {}, { ...ownedBy(owner), stringData: { password: "made-late" } }));
  const outcomes = await approve();
  const saved = ["Deployment/web", "Secret/early", "Secret/late", "ConfigMap/deep"];
  await expectFates(namespace, { gone: [...saved, ...pods] });
  const restore = async (consent: string) => {
    const command = kubesweep(["restore", report.id, consent, "-o", "json"], { kubeconfig: proxy.kubeconfig() });
    return outcomesOf(JSON.parse(await outputOf(command)));
  };

  const offered = await restore("--dry-run");

  expect(offered).toMatchObject(Object.fromEntries(saved.map((ref) => [ref, "planned"])));
  expect(offered, "a controller makes its own pods again").not.toHaveProperty(pods);
  expect(outcomes["Secret/late"]).toBe("cascaded");

  await restore("--yes");

  await expectFates(namespace, { live: saved });
  const { uid } = (await namespace.get("Deployment", "web")).metadata;
  expect(await namespace.get("Secret", "late")).toMatchObject({
    data: { password: btoa("made-late") },
    metadata: { ownerReferences: [{ kind: "Deployment", uid }] },
  });
});

test("what cascades is in the backup even if kubesweep is killed as its owner goes", async ({
  namespace,
  proxy,
  kubesweep,
  spawnKubesweep,
}) => {
  await namespace.create(secret("owned", {}, ownedBy(await namespace.create(configMap("owner", OLD)))));
  const options = { kubeconfig: proxy.kubeconfig(), input: "" };
  const cli = spawnKubesweep(SELECT, options);
  proxy.intercept({ method: "DELETE", path: "/owner" }, async ({ drop }) => {
    await cli.kill();
    await namespace.delete("ConfigMap", "owner");
    drop();
  });
  expect((await cli.exited).signal).toBe("SIGKILL");
  await expectFates(namespace, { gone: ["ConfigMap/owner", "Secret/owned"] });

  const [{ id }] = JSON.parse(await outputOf(kubesweep(["runs", "-o", "json"], options)));
  await outputOf(kubesweep(["restore", id, "--yes"], options));

  await expectFates(namespace, { live: ["ConfigMap/owner", "Secret/owned"] });
});
