import { expect } from "vitest";
import { IN_HAND, LARGE, logOf, test } from "../support/installation.ts";
import { configMap } from "../support/objects.ts";

test("a killed worker's batches are taken over within 20 s", async ({ garbage, installation, proxy }) => {
  await garbage.seed(LARGE);
  const victim = await installation.startWorker();
  // Keeps a batch in the victim's hand for as long as the heir takes to start.
  const stuck = { method: "DELETE", path: "/garbage-1000" };
  const unanswered = proxy.intercept(stuck, ({ hang }) => hang(), { times: 1 });
  const id = await installation.submit(garbage.policy());
  await expect.poll(() => unanswered.hits, { timeout: 60_000 }).toBe(1);
  await installation.startWorker();
  await victim.process.kill();
  const killedAt = Date.now();

  await garbage.expectCollected(await installation.reportWhen(id, "done"), { goneAtMost: IN_HAND });
  const delay = proxy.requests(stuck).at(-1).time - killedAt;
  expect(delay).toBeGreaterThan(0);
  expect(delay).toBeLessThan(20_000);
});

test("a batch whose worker is killed three times is still finished", async ({ garbage, installation, proxy }) => {
  await garbage.seed(LARGE);
  const fatal = proxy.intercept({ method: "DELETE", path: "/garbage-1000" }, ({ hang }) => hang(), { times: 3 });
  const id = await installation.submit(garbage.policy());
  for (const death of [1, 2, 3]) {
    const worker = await installation.startWorker();
    await worker.process.until("the fatal delete", () => fatal.hits === death, 60_000);
    await worker.process.kill();
  }
  await installation.startWorker();

  await garbage.expectCollected(await installation.reportWhen(id, "done"), { goneAtMost: 3 * IN_HAND });
});

test("a drained worker records every delete and hands the rest over, however slow its batch", async ({
  garbage,
  installation,
}) => {
  await garbage.seed(LARGE);
  // At this rate its batches would outlast any grace period.
  const leaving = await installation.startWorker("--qps", "5", "--concurrency", "4");
  const id = await installation.submit(garbage.policy());
  await leaving.process.until("deletes", () => garbage.deletes().length >= 5, 60_000);
  const signalledAt = Date.now();
  expect(await leaving.process.kill("SIGTERM")).toMatchObject({ code: 0, stderr: "" });
  expect(Date.now() - signalledAt).toBeLessThan(10_000);
  expect(logOf(leaving).filter(({ msg }) => msg === "deleted")).toHaveLength(garbage.deletes().length);

  const next = await installation.startWorker();
  await garbage.midway();
  const [{ code }] = await Promise.all([next.process.kill("SIGTERM"), installation.startWorker()]);
  expect(code).toBe(0);
  await garbage.expectCollected(await installation.reportWhen(id, "done"));
  expect(garbage.deletes()).toHaveLength(LARGE);
});

test("a worker that thaws after its batches were taken over changes nothing", async ({
  garbage,
  installation,
  namespace,
}) => {
  await garbage.seed(LARGE);
  const frozen = await installation.startWorker();
  const id = await installation.submit(garbage.policy());
  await garbage.midway();
  frozen.process.signal("SIGSTOP");
  await installation.startWorker();
  const report = await installation.reportWhen(id, "done");
  await garbage.expectCollected(report, { goneAtMost: IN_HAND });

  await namespace.createMany(
    Array.from({ length: LARGE }, (_, index) => configMap(`garbage-${index}`, { app: "old" })),
  );
  frozen.process.signal("SIGCONT");
  expect((await frozen.process.kill("SIGTERM")).code).toBe(0);
  expect(await garbage.left()).toHaveLength(LARGE);
  expect(await installation.reportWhen(id, "done")).toEqual(report);
});
