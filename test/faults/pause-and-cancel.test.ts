import { expect } from "vitest";
import { LARGE, logOf, test } from "../support/installation.ts";

/** Pauses or cancels, and returns a check that deleting stopped within a second of its answer. */
async function halt({ service }, garbage, path: string): Promise<() => void> {
  expect((await service.api("POST", path)).status).toBe(200);
  const pulledAt = Date.now();
  return () => expect(garbage.deletes().at(-1).time - pulledAt).toBeLessThan(1000);
}

/** What a stopped run reports is what the cluster and the proxy saw. */
async function expectExact({ counts }, garbage): Promise<void> {
  const deleted = garbage.deletes().length;
  expect(counts).toMatchObject({ planned: LARGE, deleted, gone: 0, kept: 0, failed: 0 });
  expect(deleted).toBeLessThan(LARGE);
  expect(await garbage.left()).toHaveLength(LARGE - deleted);
}

const twoWorkers = ({ startWorker }, qps: string) => Promise.all([1, 2].map(() => startWorker("--qps", qps)));

test("cancel stops every worker's deletes within a second", async ({ garbage, installation }) => {
  await garbage.seed(LARGE);
  await twoWorkers(installation, "200");
  const id = await installation.submit(garbage.policy());
  await garbage.midway();
  const expectStopped = await halt(installation, garbage, `/runs/${id}/cancel`);

  await expectExact(await installation.reportWhen(id, "cancelled"), garbage);
  expectStopped();
});

test("pause stops every worker's deletes within a second, and resume finishes the run", async ({
  garbage,
  installation,
}) => {
  await garbage.seed(LARGE);
  await twoWorkers(installation, "300");
  const id = await installation.submit(garbage.policy());
  await garbage.midway();
  const expectStopped = await halt(installation, garbage, "/pause");

  await expectExact(await installation.reportWhen(id, "held"), garbage);
  expectStopped();
  await installation.service.api("POST", "/resume");
  await garbage.expectCollected(await installation.reportWhen(id, "done"));
});

test.for(["pause", "cancel"])(
  "%s stops deletes in a full Redis, and each is still recorded",
  async (action, { garbage, installation, redis }) => {
    await garbage.seed(LARGE);
    const worker = await installation.startWorker("--qps", "30");
    const id = await installation.submit(garbage.policy());
    await worker.process.until("deletes", () => garbage.deletes().length > 0, 60_000);
    await redis.setMaxMemory(1);
    const before = garbage.deletes().length;
    await expect.poll(() => garbage.deletes().length).toBeGreaterThan(before + 40);
    const expectStopped = await halt(installation, garbage, action === "pause" ? "/pause" : `/runs/${id}/cancel`);

    const logged = () => logOf(worker).filter(({ msg }) => msg === "deleted").length;
    await expect.poll(() => logged() === garbage.deletes().length).toBe(true);
    // Holding a run takes one more job, for which a full Redis has no room.
    if (action === "pause") await redis.setMaxMemory(0);
    await expectExact(await installation.reportWhen(id, action === "pause" ? "held" : "cancelled"), garbage);
    expectStopped();
  },
);

test("cancel ends a run that is waiting for the API server, with no worker's help", async ({
  garbage,
  installation,
  proxy,
}) => {
  await garbage.seed(LARGE);
  const worker = await installation.startWorker();
  const id = await installation.submit(garbage.policy());
  await garbage.midway();
  await proxy.down();
  await expect.poll(() => logOf(worker).map(({ msg }) => msg)).toContain("job will be tried again");
  await worker.process.kill("SIGTERM");

  const { body } = await installation.service.api("POST", `/runs/${id}/cancel`);
  expect(body).toMatchObject({ state: "cancelled", counts: { failed: 0 } });
});
