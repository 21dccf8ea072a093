import { expect } from "vitest";
import {
  conditionalTtl,
  eventsAbout,
  readyOf,
  statusOf,
  sweepPolicy,
  target,
  withTtl,
} from "../../support/custom-resources.ts";
import { configMap } from "../../support/objects.ts";
import { test } from "../../support/watching.ts";

const selecting = (app: string, fields = {}) =>
  sweepPolicy(app, { rule: "select", kinds: ["cm"], selector: `app=${app}`, action: "delete", ...fields });
const expiring = sweepPolicy("ttl", { rule: "expired", kinds: ["cm"], watch: true, action: "delete" });

test("after a wipe of Redis every schedule and timer is back, and no one-off runs again", async ({
  namespace,
  redis,
  startService,
}) => {
  const gated = {
    ttl: "0s",
    retry: { period: "1s" },
    targets: [target("gated")],
    conditions: ["gated.data.key == 'go'"],
  };
  await namespace.createMany([
    configMap("gated"),
    withTtl("later", "1h"),
    selecting("once"),
    selecting("every", { every: "1s" }),
    expiring,
    conditionalTtl("waiting", gated),
  ]);
  await startService(["serve"]);
  await expect.poll(() => readyOf(namespace, "SweepPolicy", "once")).toMatchObject({ reason: "Completed" });
  await expect
    .poll(() => readyOf(namespace, "ConditionalTTL", "waiting"))
    .toMatchObject({ reason: "WaitingForConditions" });
  await expect.poll(() => redis.client.keys("*parts*")).toHaveLength(1);
  const finished = await statusOf(namespace, "SweepPolicy", "once");
  await namespace.create(configMap("once", { app: "once" }));

  await redis.flush();
  await namespace.create(configMap("every", { app: "every" }));
  await namespace.patch("ConfigMap", "gated", { data: { key: "go" } });

  await expect.poll(() => redis.client.keys("*parts*")).toHaveLength(1);
  await expect.poll(() => namespace.names("ConfigMap")).toEqual(["later", "once"]);
  expect(await statusOf(namespace, "SweepPolicy", "once")).toEqual(finished);
});

test("two watchers and two workers do nothing twice", async ({ namespace, proxy, sink, startService }) => {
  const options = { kubeconfig: proxy.kubeconfig() };
  const worker = ["worker", "--allow-sink", sink.origin];
  await Promise.all([["watcher"], ["watcher"], worker, worker].map((args) => startService(args, options)));
  const ten = [..."0123456789"];
  await namespace.createMany([
    configMap("live"),
    ...ten.flatMap((n) => [
      withTtl(`ttl-${n}`, "1s"),
      configMap(`once-${n}`, { app: "once" }),
      configMap(`target-${n}`),
    ]),
  ]);
  await namespace.createMany([
    expiring,
    selecting("once"),
    ...ten.map((n) =>
      conditionalTtl(`c${n}`, {
        ttl: "0s",
        cloudEventSink: sink.origin,
        targets: [target("it", { name: `target-${n}` })],
      }),
    ),
  ]);

  await expect.poll(() => namespace.names("ConfigMap")).toEqual(["live"]);
  await expect.poll(() => namespace.names("ConditionalTTL")).toEqual([]);
  await expect
    .poll(() => eventsAbout(namespace, "once"))
    .toMatchObject([{ message: expect.stringContaining("deleted 10") }]);
  expect(proxy.requests({ method: "DELETE", path: /configmaps/ })).toHaveLength(30);
  expect(sink.received.map(({ body }) => body.name).sort()).toEqual(ten.map((n) => `c${n}`));
});
