import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { backupFolder, json, OLD, outcomesOf } from "../e2e/undo/fixtures.ts";
import { test as base, policyNamed } from "../e2e/undo/places.ts";
import { naming } from "../support/decision/fates.ts";
import { homeVariables } from "../support/home.ts";
import { configMap, secret } from "../support/objects.ts";
import { type S3Server, startS3 } from "../testbed/s3.ts";

const KEY = "the key that every job and worker has";
const SWEEP = ["select", "-l", "app=old", "--kinds", "cm,secret", "--yes"];
const BOTH_BACK = { "ConfigMap/cart": "restored", "Secret/login": "restored" };

const test = base.extend<{ s3: S3Server; env: Record<string, string>; garbage: undefined }>({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
  s3: async ({}, use) => {
    const server = await startS3();
    await use(server);
    await server.stop();
  },
  env: ({ s3 }, use) => use({ ...s3.env, KUBESWEEP_BACKUP_KEY: KEY }),
  garbage: [
    async ({ namespace }, use) => {
      await namespace.createMany([configMap("cart", OLD), secret("login", OLD)]);
      await use(undefined);
    },
    { auto: true },
  ],
});

test("new workers find a run and restore it after Redis is wiped", async ({
  namespace,
  redis,
  s3,
  env,
  startService,
}) => {
  const install = () =>
    Promise.all([startService(["api"]), startService(["worker", "--backup-store", s3.store], { env })]);
  const earlier = await install();
  const { id, requestedBy } = await json(earlier[0].kubesweep, [...SWEEP, "-n", namespace.name]);
  await Promise.all(earlier.map(({ process }) => process.kill("SIGTERM")));
  await redis.restart({ keepData: false });

  const [{ kubesweep: cli }] = await install();

  const record = { id, requestedBy, state: "done", backedUp: true, counts: { deleted: 2 } };
  await expect.poll(() => json(cli, ["runs"])).toMatchObject([record]);
  expect((await json(cli, ["explain", "cm/cart", "-n", namespace.name])).deletion).toMatchObject({ runId: id });
  expect(outcomesOf(await json(cli, ["restore", id, "--yes"]))).toEqual(BOTH_BACK);
  expect((await namespace.get("Secret", "login")).data).toEqual({ password: btoa("correct-horse") });
});

test("a job with an empty home lists, explains and restores what an earlier one deleted", async ({
  namespace,
  kubesweep,
  home,
  s3,
  env,
}) => {
  const store = ["--backup-store", s3.store];
  const inJob = (name: string) => ({ env: { ...env, ...homeVariables(join(home, name)) } });

  const { code, stderr } = await kubesweep([...SWEEP, ...store], inJob("sweep"));

  expect(code, stderr).toBe(0);
  expect(existsSync(backupFolder(join(home, "sweep")))).toBe(false);
  const keys = await s3.keys();
  expect(keys).not.toEqual([]);
  expect(keys.filter((key) => !`s3://${s3.bucket}/${key}`.startsWith(`${s3.store}/`))).toEqual([]);
  const undo = /Undo: kubesweep (.*)/.exec(stderr)[1].split(" ");
  expect(undo).toEqual(["restore", expect.any(String), ...store]);
  const [listed, explained] = await Promise.all([
    json(kubesweep, ["runs", ...store], inJob("list")),
    kubesweep(["explain", "cm/cart", ...store], inJob("explain")),
  ]);
  expect(listed).toMatchObject([{ id: undo[1], state: "done", backedUp: true, counts: { deleted: 2 } }]);
  expect(explained.stdout).toEqual(naming(`Undo: kubesweep restore ${undo[1]}`, store.join(" ")));
  expect(await s3.keys(), "reading changes nothing").toEqual(keys);

  expect(outcomesOf(await json(kubesweep, [...undo, "--yes"], inJob("restore")))).toEqual(BOTH_BACK);
  expect(await namespace.names("ConfigMap", "app=old")).toEqual(["cart"]);
});

test("the CLI restores from the store what the library deleted", async ({
  namespace,
  kubeconfig,
  kubesweep,
  connect,
  home,
  s3,
  env,
}) => {
  for (const [name, value] of Object.entries(s3.env)) vi.stubEnv(name, value);
  const library = await connect({ kubeconfig, backupStore: s3.store, backupDays: 30, backupKey: KEY });

  const { id } = await library.run(policyNamed("old", namespace.name));

  expect(await s3.keys()).not.toEqual([]);
  const elsewhere = { env: { ...env, ...homeVariables(join(home, "elsewhere")) } };
  const result = await json(kubesweep, ["restore", id, "--backup-store", s3.store, "--yes"], elsewhere);
  expect(outcomesOf(result)).toEqual(BOTH_BACK);
});

test("a store that refuses or is away lets nothing be deleted, and the message says why", async ({
  proxy,
  kubesweep,
  s3,
  env,
}) => {
  const expectRefusal = async (store: string, why: RegExp, changes = {}) => {
    const options = { kubeconfig: proxy.kubeconfig(), env: { ...env, ...changes } };
    const { code, stderr } = await kubesweep([...SWEEP, "--backup-store", store], options);
    expect({ code, stderr }).toEqual({ code: 1, stderr: naming(store) });
    expect(stderr).toMatch(why);
    expect(stderr).not.toContain("Undo:");
    expect(stderr).not.toContain(options.env.AWS_SECRET_ACCESS_KEY);
  };

  await expectRefusal(s3.store, /signature|credentials/i, { AWS_SECRET_ACCESS_KEY: "not-the-secret-key" });
  await expectRefusal("s3://absent/kubesweep", /NoSuchBucket|does not exist/i);
  await s3.kill();
  await expectRefusal(s3.store, /ECONNREFUSED|refused/i);

  expect(proxy.requests({ method: "DELETE" })).toEqual([]);
});

test("workers whose store has gone away delete nothing, and the run says why", async ({
  namespace,
  proxy,
  s3,
  env,
  startService,
}) => {
  const service = await startService(["serve", "--backup-store", s3.store], { kubeconfig: proxy.kubeconfig(), env });
  await s3.kill();

  const report = await json(service.kubesweep, [...SWEEP, "-n", namespace.name], { code: 1 });

  expect(report).toMatchObject({ state: "failed", stop: { reason: "backup", message: naming(s3.store) } });
  expect(report.stop.message).toMatch(/ECONNREFUSED|refused/i);
  expect(proxy.requests({ method: "DELETE" })).toEqual([]);
});
