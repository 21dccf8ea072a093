import { expect } from "vitest";
import { conditionalTtl, eventReasons, sweepPolicy, target } from "../support/custom-resources.ts";
import { configMap } from "../support/objects.ts";
import { test } from "../support/watching.ts";

const KIND = "ConditionalTTL";
const PATIENTLY = { timeout: 90_000 };

test("no step is skipped when the worker is killed after each", async ({
  namespace,
  proxy,
  sink,
  helm,
  installRelease,
  startService,
}) => {
  await installRelease("release");
  await namespace.createMany([configMap("old"), configMap("live")]);
  await namespace.create(
    conditionalTtl("shop", {
      ttl: "0s",
      targets: [target("old")],
      helm: { release: "release", delete: true },
      cloudEventSink: sink.origin,
    }),
  );
  await startService(["watcher"]);
  const startWorker = () => startService(["worker", "--allow-sink", sink.origin], { kubeconfig: proxy.kubeconfig() });

  /** Kills a worker as it sends this write, which never arrives. */
  async function killAt(write) {
    const held = proxy.intercept(
      (request) => request.path.endsWith("/conditionalttls/shop") && write(request),
      ({ hang }) => hang(),
    );
    const worker = await startWorker();
    await expect.poll(() => held.hits, PATIENTLY).toBeGreaterThan(0);
    await worker.process.kill();
    held.remove();
    return namespace.names("ConfigMap");
  }
  const leaving =
    (count: number) =>
    ({ body }) =>
      body?.metadata?.finalizers?.length === count;

  expect(await killAt(leaving(3))).toEqual(["live", "old", "release"]);
  expect(await killAt(({ method }) => method === "DELETE")).toEqual(["live", "old", "release"]);
  expect(await killAt(leaving(2))).toEqual(["live", "release"]);
  expect(await killAt(leaving(1))).toEqual(["live", "release-hook"]);
  expect(sink.received).toEqual([]);
  await killAt(leaving(0));
  expect(sink.received).toHaveLength(1);

  await startWorker();
  await expect.poll(() => namespace.names(KIND), PATIENTLY).toEqual([]);
  expect((await helm(["list", "--short"])).stdout.trim()).toBe("");
  expect(new Set(sink.received.map(({ headers }) => headers["ce-id"])).size).toBe(1);
  expect(await eventReasons(namespace, "shop")).toEqual(["EventDelivered", "HelmReleaseUninstalled", "TargetDeleted"]);
});

test("a Namespace goes although a ConditionalTTL in it waits on a dead sink", async ({
  cluster,
  sink,
  startService,
}) => {
  const doomed = await cluster.createNamespace();
  sink.answer = 503;
  await doomed.create(conditionalTtl("stuck", { ttl: "0s", cloudEventSink: sink.origin }));
  await startService(["serve", "--allow-sink", sink.origin]);
  await expect.poll(() => eventReasons(doomed, "stuck")).toEqual(["EventDeliveryFailed"]);

  await cluster.delete("Namespace", doomed.name);
  await expect.poll(() => cluster.get("Namespace", doomed.name), PATIENTLY).toBeUndefined();
});

test("sinks that never answer leave the worker room for everything else", async ({ namespace, sink, startService }) => {
  sink.answer = "never";
  await namespace.createMany(
    Array.from({ length: 40 }, (_, n) => conditionalTtl(`stuck-${n}`, { ttl: "0s", cloudEventSink: sink.origin })),
  );
  await startService(["serve", "--allow-sink", sink.origin]);
  await expect.poll(() => sink.received.length).toBeGreaterThanOrEqual(16);

  await namespace.create(configMap("old", { app: "old" }));
  await namespace.create(sweepPolicy("old", { rule: "select", kinds: ["cm"], selector: "app=old", action: "delete" }));
  await expect.poll(() => namespace.names("ConfigMap")).toEqual([]);
  // Counted first, so that deliveries which replace timed-out ones during the list don't pass for more at once.
  const sent = sink.received.length;
  const timedOut = (await namespace.list("v1/Event")).filter(({ reason }) => reason === "EventDeliveryFailed");
  expect(sent - timedOut.length).toBeLessThan(32);

  sink.answer = 200;
  await expect.poll(() => namespace.names(KIND), PATIENTLY).toEqual([]);
});

test("a worker without helm says so, and keeps the later steps waiting", async ({
  namespace,
  home,
  sink,
  startService,
}) => {
  await namespace.create(
    conditionalTtl("shop", { ttl: "0s", helm: { release: "shop", delete: true }, cloudEventSink: sink.origin }),
  );
  await startService(["serve", "--allow-sink", sink.origin], { env: { PATH: home } });

  await expect.poll(() => eventReasons(namespace, "shop")).toEqual(["HelmSetupFailed"]);
  expect((await namespace.get(KIND, "shop")).metadata.finalizers).toHaveLength(2);
  expect(sink.received).toEqual([]);
});

test("targets too large for a status are recorded by identity, and still go", async ({
  namespace,
  sink,
  startService,
}) => {
  const large = (name: string) => configMap(name, { app: "large" }, { data: { key: "x".repeat(700_000) } });
  await namespace.createMany([large("a"), large("b"), large("c"), configMap("live")]);
  const targets = [target("maps", { labelSelector: { matchLabels: { app: "large" } } })];
  await namespace.create(conditionalTtl("large", { ttl: "0s", targets, cloudEventSink: sink.origin }));
  await startService(["serve", "--allow-sink", sink.origin]);

  await expect.poll(() => namespace.names(KIND)).toEqual([]);
  expect(await namespace.names("ConfigMap")).toEqual(["live"]);
  expect(Object.keys(sink.received[0].body.targets[0].state.items[0])).toEqual(["apiVersion", "kind", "metadata"]);
});
