import { Queue } from "bullmq";
import { expect, onTestFinished } from "vitest";
import { logOf, test } from "../../support/installation.ts";
import { configMap } from "../../support/objects.ts";
import { until } from "../../testbed/poll.ts";

const PREFIX = "{kubesweep}";

const AGE = `
local json = redis.call("HGET", KEYS[1], "json")
if not json then return end
local function earlier(head, time) return string.format("%s%.0f", head, time - ARGV[2]) end
redis.call("HSET", KEYS[1], "json", (string.gsub(json, '("' .. ARGV[1] .. '":)(%d+)', earlier)))`;

/** Edits a stored run, so that a test need not wait for it to grow old. In one step, since a worker may drop it. */
async function age({ client }, id: string, field: string, ms: number) {
  await client.eval(AGE, 1, `${PREFIX}:run:${id}`, field, ms);
}

/** For the running test: they are closed when it ends. */
function queuesOf({ client }) {
  const queues = ["discovery", "mark", "sweep"].map(
    (name) => new Queue(name, { connection: client, prefix: PREFIX, skipMetasUpdate: true }),
  );
  onTestFinished(() => Promise.all(queues.map((queue) => queue.close())));
  return queues;
}

test("--report-only deletes nothing", async ({ garbage, installation }) => {
  await Promise.all([garbage.seed(3), installation.startWorker("--report-only")]);
  const report = await installation.reportWhen(await installation.submit(garbage.policy()), "done");
  expect(report).toMatchObject({ stop: { reason: "report-only" }, counts: { planned: 3, deleted: 0 } });
  expect(garbage.deletes()).toEqual([]);
});

test("a pause holds new runs, even approved ones, until resume", async ({ garbage, installation }) => {
  const { service } = installation;
  await Promise.all([garbage.seed(3), installation.startWorker()]);
  expect((await service.kubesweep(["pause"])).code).toBe(0);
  const id = await installation.submit(garbage.policy());
  await installation.reportWhen(id, "held");
  await service.api("POST", `/runs/${id}/approve`);
  expect((await installation.reportWhen(id, "held")).stop.reason).toBe("paused");
  expect(garbage.deletes()).toEqual([]);

  expect((await service.kubesweep(["resume"])).code).toBe(0);
  await garbage.expectCollected(await installation.reportWhen(id, "done"));
});

test("every delete is a log line, and jobs carry identities only", async ({
  garbage,
  installation,
  namespace,
  redis,
}) => {
  const [worker] = await Promise.all([installation.startWorker(), garbage.seed(120)]);
  const objects = await namespace.list("ConfigMap", "app=old");
  const id = await installation.submit(garbage.policy());
  await garbage.expectCollected(await installation.reportWhen(id, "done"));

  const lines = () => logOf(worker).filter(({ msg }) => msg === "deleted");
  await expect.poll(lines).toHaveLength(120);
  for (const { name, uid } of objects.map(({ metadata }) => metadata)) {
    const line = { run: id, policy: "old", kind: "ConfigMap", namespace: namespace.name, name, reason: "selected" };
    expect(lines().find((logged) => logged.uid === uid)).toMatchObject(line);
  }
  const jobs = (await Promise.all(queuesOf(redis).map((queue) => queue.getJobs()))).flat();
  expect(new Set(jobs.map(({ name }) => name)).size).toBe(6);
  for (const { name, data } of jobs) {
    const task = { runId: id, step: expect.any(Number), index: expect.any(Number), stage: name };
    expect(data).toEqual({ format: 1, type: "task", task });
  }
  const entries = await redis.client.hvals(`${PREFIX}:entries:${id}`);
  expect(entries).toHaveLength(120);
  expect(entries.join() + worker.process.stdout).not.toMatch(/a-body|a-label/);
});

test("a policy keeps 20 previews, and every key in Redis expires, is capped or goes with a backup", async ({
  garbage,
  installation,
  redis,
}) => {
  await Promise.all([garbage.seed(3), installation.startWorker()]);
  const finish = async (action: string) =>
    installation.reportWhen(await installation.submit(garbage.policy({ action })), "done");
  await Promise.all(Array.from({ length: 55 }, () => finish("report")));
  const { id } = await finish("delete");

  await expect.poll(async () => (await installation.service.api("GET", "/runs")).body).toHaveLength(21);
  await expect.poll(() => redis.client.keys(`${PREFIX}:entries:*`)).toHaveLength(21);
  const lasting = [];
  for (const key of await redis.client.keys("*")) if ((await redis.client.pttl(key)) === -1) lasting.push(key);
  const ofQueues = /^\{kubesweep\}:(discovery|mark|sweep|lifecycle):/;
  const ofBackups = new RegExp(`:(${id}$|backups?-|runs$|runs-of:)`);
  expect(lasting.filter((key) => !ofQueues.test(key) && !ofBackups.test(key))).toEqual([`${PREFIX}:paused`]);
  await expect.poll(() => redis.client.keys(`${PREFIX}:discovery:*-*-*`)).toHaveLength(100);
  expect(await redis.client.xlen(`${PREFIX}:discovery:events`)).toBeLessThan(300);
});

test("a policy keeps only its 20 newest runs waiting for approval", async ({ garbage, installation }) => {
  await Promise.all([garbage.seed(1), installation.startWorker()]);
  const hold = async () =>
    installation.reportWhen(await installation.submit(garbage.policy({ action: "approve" })), "held");
  const oldest = await hold();
  await Promise.all(Array.from({ length: 20 }, hold));

  expect((await installation.reportWhen(oldest.id, "cancelled")).stop.message).toContain("replaced");
  const runs = (await installation.service.api("GET", "/runs")).body;
  expect(runs.filter(({ state }) => state === "held")).toHaveLength(20);
});

test("a plan approved after more than a minute is marked again, and only UIDs in both go", async ({
  garbage,
  installation,
  namespace,
  redis,
}) => {
  await Promise.all([garbage.seed(4), installation.startWorker()]);
  const id = await installation.submit(garbage.policy({ action: "approve" }));
  await installation.reportWhen(id, "held");
  await namespace.delete("ConfigMap", "garbage-3");
  await namespace.create(configMap("late", { app: "old" }));
  await namespace.recreate("ConfigMap", "garbage-0");
  await namespace.patch("ConfigMap", "garbage-1", { metadata: { labels: { app: "new" } } });
  await age(redis, id, "reviewedAt", 61_000);
  await installation.service.api("POST", `/runs/${id}/approve`);

  expect((await installation.reportWhen(id, "done")).counts).toMatchObject({
    planned: 2,
    deleted: 1,
    gone: 1,
    failed: 0,
  });
  expect(garbage.deletes().map(({ path }) => path.split("/").at(-1))).toEqual(["garbage-2"]);
  expect(await garbage.left()).toEqual(["garbage-0", "late"]);
  const { objects } = (await installation.service.api("GET", `/runs/${id}?search=late`)).body;
  expect(objects).toMatchObject([{ name: "late", outcome: "kept", reason: "not-approved" }]);
});

test("a task executed twice or late changes nothing", async ({ garbage, installation, namespace, proxy, redis }) => {
  await Promise.all([garbage.seed(150), installation.startWorker()]);
  const queues = queuesOf(redis);
  const repeatAll = async () => {
    for (const queue of queues) {
      // A job that is removed while they are read comes back undefined.
      const jobs = (await queue.getJobs()).filter(Boolean);
      for (const { name, data } of jobs) await queue.add(name, data, { removeOnComplete: true });
    }
  };
  const busy = async () => {
    const counts = await Promise.all(
      queues.map((queue) => queue.getJobCountByTypes("waiting", "prioritized", "active", "delayed")),
    );
    return counts.some(Boolean);
  };
  // The first delete waits until a second execution of its batch has sent the same one.
  proxy.intercept(
    { method: "DELETE" },
    async ({ request: { path } }) => {
      await repeatAll();
      await until("the same delete again", () => proxy.requests({ method: "DELETE", path }).length > 1);
    },
    { times: 1 },
  );
  const id = await installation.submit(garbage.policy());
  await garbage.expectCollected(await installation.reportWhen(id, "done"), { goneAtMost: 150 });

  await expect.poll(busy).toBe(false);
  const report = async () => (await installation.service.api("GET", `/runs/${id}`)).body;
  const before = { report: await report(), requests: proxy.requests().length };
  await namespace.create(configMap("garbage-0", { app: "old" }));
  await repeatAll();
  await expect.poll(busy).toBe(false);
  expect({ report: await report(), requests: proxy.requests().length }).toEqual(before);
  expect(await garbage.left()).toEqual(["garbage-0"]);
});

test("an idempotency key starts a new run once its old one is dropped", async ({ garbage, installation, redis }) => {
  await Promise.all([garbage.seed(3), installation.startWorker()]);
  const submit = () => installation.submit(garbage.policy({ action: "report" }), { "idempotency-key": "nightly" });
  const { id } = await installation.reportWhen(await submit(), "done");
  await redis.client.del(await redis.client.keys(`${PREFIX}:*:${id}`));

  expect((await installation.reportWhen(await submit(), "done")).counts.planned).toBe(3);
});
