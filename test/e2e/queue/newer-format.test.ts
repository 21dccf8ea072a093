import { expect } from "vitest";
import { test as base } from "../../support/installation.ts";

const PREFIX = "{kubesweep}";
const ID = "f0f0f0f0f0f0";

/** Redis holds a run of the policy `old` that a much later release left under way, in a shape unknown to this one. */
const test = base.extend<{ newerRun: undefined }>({
  newerRun: [
    async ({ redis: { client } }, use) => {
      const json = JSON.stringify({ format: 99, id: ID, phase: { of: "the future" } });
      await client.hset(`${PREFIX}:run:${ID}`, { revision: 1, step: 1, json });
      for (const index of ["runs", "runs-of:old"]) await client.zadd(`${PREFIX}:${index}`, Date.now(), ID);
      await client.sadd(`${PREFIX}:unfinished`, ID);
      await use(undefined);
    },
    { auto: true },
  ],
});

test("a run of a newer format stops no other run, and is left for the release that knows it", async ({
  garbage,
  installation,
  redis,
}) => {
  const { service } = installation;
  const stored = () => redis.client.hgetall(`${PREFIX}:run:${ID}`);
  const before = await stored();
  await Promise.all([garbage.seed(3), installation.startWorker()]);

  // Only the workers' round of all unfinished runs resumes one that a pause held.
  await service.api("POST", "/pause");
  const id = await installation.submit(garbage.policy());
  await installation.reportWhen(id, "held");
  await service.api("POST", "/resume");
  await expect.poll(garbage.left).toEqual([]);
  await garbage.expectCollected(await installation.reportWhen(id, "done"));

  expect(await service.kubesweep(["runs"])).toMatchObject({ code: 0, stdout: expect.stringContaining(id) });
  expect((await service.api("GET", "/runs?policy=old")).body).toContainEqual(expect.objectContaining({ id }));
  expect((await service.api("GET", "/overview")).status).toBe(200);
  expect(await stored()).toEqual(before);
  expect(await redis.client.smembers(`${PREFIX}:unfinished`)).toEqual([ID]);
});

test("asking for a run of a newer format says so in one line", async ({ installation }) => {
  for (const command of ["runs", "approve", "cancel"]) {
    const { code, stdout, stderr } = await installation.service.kubesweep([command, ID]);
    expect(stderr, command).toMatch(/^error: .*format 99.*newer kubesweep.*\n$/);
    expect(stdout).toBe("");
    expect(code).not.toBe(0);
  }
});
