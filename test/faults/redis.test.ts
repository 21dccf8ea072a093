import { expect } from "vitest";
import { installCrds } from "../support/custom-resources.ts";
import { IN_HAND, LARGE, logOf, test } from "../support/installation.ts";
import { configMap } from "../support/objects.ts";
import { until } from "../testbed/poll.ts";
import { reservePort } from "../testbed/ports.ts";

const FULL = "Redis is full (OOM). Raise its maxmemory, or lower --backup-limit.";
const select = (namespace) => ["select", "-n", namespace.name, "-l", "app=old", "--kinds", "cm", "--yes", "-o", "json"];

test("a run, and the client that waits for it, outlast a restart of Redis", async ({
  garbage,
  installation,
  namespace,
  redis,
}) => {
  await garbage.seed(LARGE);
  const worker = await installation.startWorker();
  const client = installation.service.spawnKubesweep(select(namespace));
  await garbage.midway();
  await redis.kill();
  await expect.poll(() => logOf(worker).map(({ msg }) => msg)).toContain("Redis is away");
  await redis.restart();

  const { code, stdout, stderr } = await client.exited;
  expect(code, stderr).toBe(0);
  const report = JSON.parse(stdout);
  await garbage.expectCollected(report, { goneAtMost: IN_HAND });
  const restored = await installation.service.api("POST", `/runs/${report.id}/restore`, {});
  expect(restored.status).toBe(200);
  expect(await garbage.left()).toHaveLength(LARGE);
});

test("a waiting client is told that a wipe lost its run, and the next run finishes the work", async ({
  garbage,
  installation,
  namespace,
  redis,
}) => {
  await garbage.seed(LARGE);
  await installation.startWorker("--qps", "200");
  const client = installation.service.spawnKubesweep(select(namespace));
  await garbage.midway();
  await redis.restart({ keepData: false });

  const { code, stderr } = await client.exited;
  expect(code).toBe(1);
  expect(stderr).toMatch(/Run \w+ was lost/);
  const { counts } = await installation.reportWhen(await installation.submit(garbage.policy()), "done");
  expect(counts).toMatchObject({ planned: counts.deleted + counts.gone, kept: 0, failed: 0 });
  expect(counts.deleted).toBeGreaterThan(LARGE / 2);
  expect(await garbage.left()).toEqual([]);
  expect(await namespace.names("ConfigMap")).toHaveLength(20);
});

test("a policy resumes after a wipe, and a pause outlives one", async ({
  cluster,
  garbage,
  installation,
  namespace,
  redis,
  startService,
}) => {
  const { api } = installation.service;
  await installCrds(cluster);
  await garbage.seed(LARGE);
  await Promise.all([installation.startWorker(), startService(["watcher"])]);
  await cluster.create(garbage.policy({ every: "5s" }, namespace.name));
  await garbage.midway();
  await redis.flush();
  await expect.poll(garbage.left, { timeout: 90_000, interval: 500 }).toEqual([]);
  expect(await namespace.names("ConfigMap")).toHaveLength(20);

  expect((await api("POST", "/pause")).status).toBe(200);
  await redis.flush();
  await namespace.create(configMap("late", { app: "old" }));
  const stops = async () => (await api("GET", "/runs")).body.map(({ stop }) => stop?.reason);
  await expect.poll(stops, { timeout: 60_000 }).toContain("paused");
  expect(await garbage.left()).toEqual(["late"]);
  await api("POST", "/resume");
  await expect.poll(garbage.left).toEqual([]);
});

test("a pause asked for while Redis is down holds once it is back with its older data", async ({
  garbage,
  installation,
  redis,
}) => {
  await garbage.seed(LARGE);
  await installation.startWorker("--qps", "200");
  const id = await installation.submit(garbage.policy());
  await garbage.midway();
  await redis.kill();
  const { status, body } = await installation.service.api("POST", "/pause");
  expect({ status, message: body.error.message }).toEqual({ status: 503, message: expect.stringContaining("holds") });
  await redis.restart();

  expect((await installation.reportWhen(id, "held")).stop.reason).toBe("paused");
  await installation.service.api("POST", "/resume");
  await garbage.expectCollected(await installation.reportWhen(id, "done"), { goneAtMost: IN_HAND });
});

test("a run outlasts a failover, in which Redis is read-only for a while", async ({
  garbage,
  installation,
  redis,
  onTestFinished,
}) => {
  const promote = async () => void (await redis.client.replicaof("NO", "ONE"));
  onTestFinished(promote);
  await garbage.seed(LARGE);
  await installation.startWorker();
  const id = await installation.submit(garbage.policy());
  await garbage.midway();
  const connections = async () => Number(/total_connections_received:(\d+)/.exec(await redis.client.info("stats"))[1]);
  const before = await connections();
  await redis.client.replicaof("127.0.0.1", await reservePort());
  // Only a new connection can find the new primary.
  await expect.poll(connections).toBeGreaterThan(before + 10);
  await promote();

  await garbage.expectCollected(await installation.reportWhen(id, "done"), { goneAtMost: IN_HAND });
});

test("a full Redis deletes nothing unsaved, says so, and recovers wholly once there is room", async ({
  garbage,
  installation,
  proxy,
  redis,
}) => {
  await garbage.seed(LARGE);
  const workers = await Promise.all([installation.startWorker(), installation.startWorker()]);
  const readsBodies = ({ path, headers }) => path.endsWith("/configmaps") && !headers.accept.includes("Metadata");
  proxy.intercept(readsBodies, () => redis.setMaxMemory(1), { times: 1 });
  const id = await installation.submit(garbage.policy());

  const troubles = (worker) => logOf(worker).filter(({ queue, error }) => queue === "sweep" && error === FULL);
  await expect.poll(() => workers.flatMap(troubles).map(({ job }) => job?.task.stage)).toContain("save");
  for (const worker of workers) await expect.poll(() => troubles(worker).some(({ job }) => !job)).toBe(true);
  const refused = await installation.service.api("POST", "/runs", garbage.policy());
  expect(refused).toMatchObject({ status: 503, body: { error: { message: expect.stringContaining("is full") } } });
  expect(garbage.deletes()).toEqual([]);
  for (const worker of workers) expect(logOf(worker).length).toBeLessThan(50);

  // The survivor's check for dead workers' jobs met the full Redis too.
  await redis.setMaxMemory(0);
  await garbage.midway();
  const sweeper = () => workers.find((worker) => logOf(worker).some(({ msg }) => msg === "deleted"));
  await (await until("a recorded delete", sweeper)).process.kill();
  await garbage.expectCollected(await installation.reportWhen(id, "done"), { goneAtMost: IN_HAND });
});
