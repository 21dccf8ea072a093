import { expect } from "vitest";
import { json, OLD, outcomesOf } from "../e2e/undo/fixtures.ts";
import { policyNamed, test, testOnQueues } from "../e2e/undo/places.ts";
import { configMap, ownerReference, secret } from "../support/objects.ts";
import { TOKEN } from "../support/services.ts";

testOnQueues(
  "what a killed worker deleted comes back, though the run was cancelled before anyone recorded it",
  async ({ namespace, proxy, startService, connect }) => {
    await namespace.createMany(["first", "second", "stuck"].map((name) => configMap(name, OLD)));
    proxy.intercept({ method: "DELETE", path: "/stuck" }, ({ hang }) => hang());
    const api = await startService(["api"]);
    const victim = await startService(["worker"], { kubeconfig: proxy.kubeconfig() });
    const library = await connect({ remote: api.url, token: TOKEN });
    const { id } = await library.submit(policyNamed("old", namespace.name));
    await expect.poll(() => namespace.names("ConfigMap", "app=old")).toEqual(["stuck"]);
    await victim.process.kill();

    await library.cancel(id);
    await startService(["worker"], { kubeconfig: proxy.kubeconfig() });

    expect(await library.get(id, { waitMs: 60_000 })).toMatchObject({ state: "cancelled", backedUp: true });
    expect((await library.restore(id)).counts).toMatchObject({ restored: 2, exists: 1, failed: 0 });
    expect(await namespace.names("ConfigMap", "app=old")).toEqual(["first", "second", "stuck"]);
  },
);

test("what went with an owner comes back, though the owner's delete was answered with an error", async ({
  namespace,
  place,
  proxy,
}) => {
  const owner = await namespace.create(configMap("owner", OLD));
  await namespace.create(secret("owned", {}, { metadata: { ownerReferences: [ownerReference(owner)] } }));
  proxy.intercept({ method: "DELETE" }, async ({ respond }) => {
    if (await namespace.get("ConfigMap", "owner")) await namespace.delete("ConfigMap", "owner");
    respond(500);
  });
  const report = await place.collect("old");
  expect(outcomesOf(report)).toEqual({ "ConfigMap/owner": "failed" });
  await expect.poll(() => namespace.names("Secret")).toEqual([]);

  const restoration = await json(place.cli, ["restore", report.id, "--yes"]);

  expect(outcomesOf(restoration)).toEqual({ "ConfigMap/owner": "restored", "Secret/owned": "restored" });
});

test("the undo that explain prints for an owner brings back what went with it", async ({
  namespace,
  kubesweep,
  sweep,
}) => {
  const owner = await namespace.create(configMap("owner", OLD));
  await namespace.create(configMap("other", OLD));
  await namespace.create(secret("owned", {}, { metadata: { ownerReferences: [ownerReference(owner)] } }));
  await sweep(["--kinds", "cm"]);
  const { deletion } = await json(kubesweep, ["explain", "cm/owner", "-n", namespace.name]);

  const restoration = await json(kubesweep, [...deletion.undo.split(" ").slice(1), "--yes"]);

  expect(outcomesOf(restoration)).toEqual({ "ConfigMap/owner": "restored", "Secret/owned": "restored" });
});
