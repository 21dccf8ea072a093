import { expect } from "vitest";
import { installCrds, readyOf, statusOf, sweepPolicy, withTtl } from "../support/custom-resources.ts";
import { configMap } from "../support/objects.ts";
import { test } from "../support/watching.ts";

const KIND = "SweepPolicy";
const PATIENTLY = { timeout: 100_000 };
const OLD = { rule: "select", kinds: ["cm"], selector: "app=old", action: "delete" };
const EXPIRING = { rule: "expired", kinds: ["cm"], watch: true, action: "delete" };

test("a cron schedule fires at its minute, and is set for the next", async ({ namespace, proxy, startService }) => {
  await namespace.createMany([configMap("old", { app: "old" }), configMap("live")]);
  const { metadata } = await namespace.create(
    sweepPolicy("cron", { ...OLD, schedule: "* * * * *", timeZone: "Asia/Kathmandu" }),
  );
  await startService(["serve"], { kubeconfig: proxy.kubeconfig() });

  await expect.poll(() => namespace.names("ConfigMap"), PATIENTLY).toEqual(["live"]);
  const minuteOf = (time: number) => Math.floor(time / 60_000);
  const deletedIn = minuteOf(proxy.requests({ method: "DELETE" })[0].time);
  expect(deletedIn).toBeGreaterThan(minuteOf(Date.parse(metadata.creationTimestamp) - 1000));
  const { nextRunTime } = await statusOf(namespace, KIND, "cron");
  expect(nextRunTime).toMatch(/:00\.000Z$/);
  expect(minuteOf(Date.parse(nextRunTime))).toBeGreaterThanOrEqual(deletedIn);
});

test("a service that started before its CRDs were installed picks them up", async ({
  cluster,
  namespace,
  startService,
}) => {
  await cluster.deleteCrd("sweeppolicies.kubesweep.dev");
  try {
    const service = await startService(["serve"]);
    await expect.poll(() => service.process.stdout).toContain('"kind":"ConditionalTTL"');
  } finally {
    await installCrds(cluster);
  }
  await namespace.createMany([withTtl("old", "1s"), configMap("live"), sweepPolicy("ttl", EXPIRING)]);
  await expect.poll(() => namespace.names("ConfigMap")).toEqual(["live"]);
});

test("suspending a policy stops the run that is sweeping", async ({ namespace, startService }) => {
  await namespace.createMany(Array.from({ length: 600 }, (_, n) => configMap(`old-${n}`, { app: "old" })));
  await namespace.create(sweepPolicy("slow", OLD));
  await startService(["serve", "--qps", "20", "--concurrency", "4"]);
  await expect.poll(async () => (await namespace.names("ConfigMap")).length).toBeLessThan(600);

  await namespace.patch(KIND, "slow", { spec: { suspend: true } });
  await expect.poll(() => statusOf(namespace, KIND, "slow")).toMatchObject({ lastRun: { state: "cancelled" } });
  const left = (await namespace.names("ConfigMap")).length;
  expect(left).toBeGreaterThan(0);
  expect((await statusOf(namespace, KIND, "slow")).lastRun.counts.deleted).toBe(600 - left);
});

test("what expired while the API server or Redis was away goes when it is back", async ({
  namespace,
  proxy,
  redis,
  startService,
}) => {
  await namespace.createMany([configMap("live"), sweepPolicy("ttl", EXPIRING)]);
  const service = await startService(["serve"], { kubeconfig: proxy.kubeconfig() });
  await expect.poll(() => proxy.requests({ path: "/configmaps", watch: true })).not.toEqual([]);

  await proxy.down();
  await namespace.create(withTtl("unseen", "1s"));
  await expect.poll(() => service.process.stdout).toContain("could not watch ConfigMap");
  await proxy.up();
  await expect.poll(() => namespace.names("ConfigMap"), PATIENTLY).toEqual(["live"]);

  await redis.kill();
  await namespace.create(withTtl("unqueued", "1s"));
  await redis.restart({ keepData: false });
  await expect.poll(() => namespace.names("ConfigMap"), PATIENTLY).toEqual(["live"]);
  await expect.poll(() => readyOf(namespace, KIND, "ttl"), PATIENTLY).toMatchObject({ reason: "Watching" });
});
