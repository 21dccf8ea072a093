import { expect } from "vitest";
import { configMap, secret } from "../../support/objects.ts";
import { startS3 } from "../../testbed/s3.ts";
import { remote, test } from "./release.ts";

test("with the chart's store and Secret, a run is restored after Redis is wiped", async ({
  release,
  namespace,
  onTestFinished,
}) => {
  const s3 = await startS3();
  onTestFinished(async () => void (await s3.stop()));
  await release.namespace.create(secret("s3", {}, { stringData: s3.env }));
  await release.deploy({ worker: { backupStore: s3.store, backupStoreSecret: "s3" }, rbac: { restore: true } });
  const redis = await release.start("redis");
  const [api, worker] = await Promise.all([release.start("api"), release.start("worker")]);

  await namespace.create(configMap("old", { app: "shop" }, { data: { key: "saved" } }));
  const collected = await remote(api, "select", "-n", namespace.name, "-l", "app=shop", "--yes", "-o", "json");
  expect(collected.code, collected.stderr).toBe(0);
  expect(await namespace.names("ConfigMap")).toEqual([]);
  const { id } = JSON.parse(collected.stdout);

  await worker.process.kill("SIGTERM");
  expect((await redis.exec(["valkey-cli", "-p", "6379", "flushall"])).stdout.trim()).toBe("OK");
  await release.start("worker");
  await expect.poll(async () => (await remote(api, "runs")).stdout).toContain(id);
  const restored = await remote(api, "restore", id, "--yes");
  expect(restored.code, restored.stderr).toBe(0);
  expect((await namespace.get("ConfigMap", "old")).data).toEqual({ key: "saved" });
});
