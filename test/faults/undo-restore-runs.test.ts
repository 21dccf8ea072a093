import { expect } from "vitest";
import { OLD } from "../e2e/undo/fixtures.ts";
import { gateAfter } from "../e2e/undo/gate.ts";
import { inBothPlaces, policyNamed, test } from "../e2e/undo/places.ts";
import { configMap } from "../support/objects.ts";
import type { Namespace } from "../testbed/cluster.ts";

const CREATES = { method: "POST", path: "/configmaps" };

const seed = (namespace: Namespace, length: number) =>
  namespace.createMany(Array.from({ length }, (_, index) => configMap(`garbage-${index}`, OLD)));

inBothPlaces((test) => {
  test("a restore shows its progress, stops when cancelled, and is finished by the next", async ({
    namespace,
    place: { library, collect },
    proxy,
  }) => {
    // A runner has three batches of a hundred in hand: one has ended at the gate, and the last has not begun.
    const total = 800;
    await seed(namespace, total);
    const swept = await collect("old");
    const gate = gateAfter(proxy, CREATES, 320);

    const { id, ids } = await library.startRestore(swept.id);

    expect(ids).toEqual([id]);
    const report = () => library.get(id, { limit: 0 });
    await expect.poll(async () => gate.held > 0 && (await report()).counts.restored > 0).toBe(true);
    expect((await report()).finishedAt).toBeUndefined();

    await library.cancel(id);
    gate.open();

    await expect.poll(report).toMatchObject({ state: "cancelled", policy: "restore", restores: { id: swept.id } });
    const back = (await namespace.names("ConfigMap", "app=old")).length;
    expect(back).toBeLessThan(total);
    expect((await report()).counts).toMatchObject({ restored: back, failed: 0 });
    expect((await library.restore(swept.id)).counts).toMatchObject({ restored: total - back, exists: back, failed: 0 });
  });
});

test("workers share the batches of a restore, and the route need not wait for it", async ({
  cluster,
  namespace,
  proxy,
  startService,
}) => {
  const total = 500;
  await seed(namespace, total);
  const { api } = await startService(["api"]);
  const env = { KUBESWEEP_BACKUP_KEY: "the key that both workers have" };
  // Their tokens tell the workers apart at the proxy.
  const workers = [cluster.token, cluster.adminToken].map((token) =>
    startService(["worker", "--qps", "0"], { kubeconfig: proxy.kubeconfig({ token }), env }),
  );
  await Promise.all(workers);
  const { body: swept } = await api("POST", "/runs?wait=1m", policyNamed("old", namespace.name));
  expect(swept.counts.deleted).toBe(total);
  const gate = gateAfter(proxy, CREATES, 0);

  const { status, body } = await api("POST", `/runs/${swept.id}/restore`, { wait: false }, { "x-requested-by": "ada" });

  expect({ status, body }).toEqual({ status: 202, body: { id: expect.any(String), ids: [body.id] } });
  await expect.poll(() => new Set(proxy.requests(CREATES).map(({ headers }) => headers.authorization)).size).toBe(2);
  gate.open();
  expect((await api("GET", `/runs/${body.id}?wait=1m&limit=0`)).body).toMatchObject({
    state: "done",
    requestedBy: expect.stringMatching(/^ada\b/),
    restores: { id: swept.id },
    counts: { restored: total, exists: 0, failed: 0 },
  });
  expect(proxy.requests(CREATES)).toHaveLength(total);
  expect(await namespace.names("ConfigMap", "app=old")).toHaveLength(total);
});
