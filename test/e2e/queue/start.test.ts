import { expect } from "vitest";
import { test } from "../../support/services.ts";
import { reservePort } from "../../testbed/ports.ts";

const PASSWORD = "hunter2-is-secret";

function expectPlainRefusal({ code, stdout, stderr }, message: RegExp, exitCode = 1) {
  expect(stderr).toMatch(message);
  expect(stderr.trim().split("\n")).toHaveLength(1);
  expect(stdout + stderr).not.toContain(PASSWORD);
  expect({ code, stdout }).toEqual({ code: exitCode, stdout: "" });
}

test("a Redis that is down gives one plain message within seconds", async ({ kubesweep }) => {
  const url = `redis://:${PASSWORD}@127.0.0.1:${await reservePort()}`;
  const startedAt = Date.now();
  expectPlainRefusal(await kubesweep(["worker", "--redis", url]), /Can't use Redis at redis:\/\/127.*ECONNREFUSED/);
  expect(Date.now() - startedAt).toBeLessThan(15_000);
});

test("a wrong password, a bad URL or an absent database gives one plain message", async ({ kubesweep, redis }) => {
  const start = (userinfo: string, path = "") =>
    kubesweep(["api", "--listen", "127.0.0.1:0", "--redis", `redis://${userinfo}127.0.0.1:${redis.port}${path}`]);
  const [wrong, badUrl, absent] = await Promise.all([
    start(`nobody:${PASSWORD}@`),
    start(`:${PASSWORD}%@`),
    start("", "/99"),
  ]);
  expectPlainRefusal(wrong, /the password is wrong or missing/);
  expectPlainRefusal(badUrl, /percent-encoded/, 2);
  expectPlainRefusal(absent, /DB index is out of range/);
});

test("a Redis that would evict backups is refused", async ({ kubesweep, redis, onTestFinished }) => {
  onTestFinished(async () => void (await redis.client.config("SET", "maxmemory-policy", "noeviction")));
  await redis.client.config("SET", "maxmemory-policy", "volatile-lru", "maxmemory", "1gb");
  expectPlainRefusal(await kubesweep(["worker", "--redis", redis.url]), /maxmemory-policy to noeviction/);
});

test("a worker with another backup key refuses to start", async ({ startService, kubesweep, redis }) => {
  await startService(["worker"], { env: { KUBESWEEP_BACKUP_KEY: "the-key-that-the-first-worker-has" } });
  const env = { KUBESWEEP_BACKUP_KEY: `another-key-and-${PASSWORD}` };
  expectPlainRefusal(await kubesweep(["worker", "--redis", redis.url], { env }), /backup key differs/);
});

test("a worker starts on a full Redis, and is ready only while Redis is there", async ({ startService, redis }) => {
  await redis.setMaxMemory(1);
  const { url, process } = await startService(["worker"]);
  const status = async (path: string) => (await fetch(url + path)).status;
  await redis.kill();
  await expect.poll(() => status("/readyz")).toBe(503);
  expect([await status("/healthz"), await status("/metrics")]).toEqual([200, 200]);
  await redis.restart();
  await expect.poll(() => status("/readyz")).toBe(200);

  await redis.kill();
  await expect.poll(() => status("/readyz")).toBe(503);
  const signalledAt = Date.now();
  expect(await process.kill("SIGTERM")).toMatchObject({ code: 0, stderr: "" });
  expect(Date.now() - signalledAt).toBeLessThan(10_000);
});
