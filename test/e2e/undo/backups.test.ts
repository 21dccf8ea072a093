import { EventEmitter, once } from "node:events";
import { existsSync } from "node:fs";
import { readdir, readFile, stat, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, inject } from "vitest";
import { configMap, secret } from "../../support/objects.ts";
import { backupFile, backupFolder, bulky, json, OLD, test } from "./fixtures.ts";

const SWEEP = ["select", "-l", "app=old", "--yes"];
const failure = (advice: RegExp) => ({ code: 1, stderr: expect.stringMatching(advice) });

test("a full disk deletes nothing, and says what to do", async ({ namespace, spawn, home }) => {
  await namespace.createMany(bulky("big", 8));
  const cli = [process.execPath, join(inject("dist"), "kubesweep.js"), ...SWEEP];

  const result = await spawn("/bin/sh", ["-c", 'ulimit -f 32; exec "$@"', "sh", ...cli], { input: "" }).exited;

  expect(result).toMatchObject(failure(/Free some space, choose another --backup-dir, or pass --no-backup/));
  expect(await namespace.names("ConfigMap", "app=old")).toHaveLength(8);
  expect(await readdir(backupFolder(home))).toEqual([]);
});

test("a home that can't be written deletes nothing, and the advice works", async ({ namespace, kubesweep, home }) => {
  await namespace.createMany([configMap("a", OLD), secret("b", OLD)]);
  await writeFile(join(home, "file"), "");
  const env = { HOME: join(home, "file"), XDG_CONFIG_HOME: undefined, XDG_STATE_HOME: undefined };
  const withKey = { env: { ...env, KUBESWEEP_BACKUP_KEY: "a key that is long enough" } };

  expect(await kubesweep(SWEEP, { env })).toMatchObject(failure(/Set KUBESWEEP_BACKUP_KEY, or pass --no-backup/));
  expect(await kubesweep(SWEEP, withKey)).toMatchObject(failure(/choose another --backup-dir/));
  expect(await namespace.names("ConfigMap", "app=old")).toEqual(["a"]);

  expect((await json(kubesweep, [...SWEEP, "--kinds", "secret", "--no-backup"], { env })).counts.deleted).toBe(1);
  const { stderr } = await kubesweep([...SWEEP, "--backup-dir", "saved"], withKey);
  await json(kubesweep, [.../Undo: kubesweep (.*)/.exec(stderr)[1].split(" "), "--yes"], withKey);
  expect(await namespace.names("ConfigMap", "app=old")).toEqual(["a"]);
});

test("a backup is private, and opens only with its key", async ({ namespace, kubesweep, home, sweep }) => {
  await namespace.create(configMap("a", OLD));
  const weak = await kubesweep(SWEEP, { env: { KUBESWEEP_BACKUP_KEY: "short" } });
  expect(weak).toMatchObject(failure(/openssl rand/));
  const id = await sweep();
  const keyFile = join(home, ".config/kubesweep/backup.key");
  for (const file of [keyFile, backupFile(home, id)]) expect((await stat(file)).mode & 0o777).toBe(0o600);

  const wrong = await kubesweep(["restore", id, "--yes"], { env: { KUBESWEEP_BACKUP_KEY: "some other key entirely" } });
  expect(wrong).toMatchObject(failure(/another key\. Set KUBESWEEP_BACKUP_KEY/));

  const env = { KUBESWEEP_BACKUP_KEY: await readFile(keyFile, "utf8") };
  expect((await json(kubesweep, ["restore", id, "--yes"], { env })).counts.restored).toBe(1);
});

test("damage to a backup costs only the objects in that part", async ({ namespace, kubesweep, home, sweep }) => {
  await namespace.createMany([configMap("a", OLD), secret("b", OLD)]);
  const id = await sweep();
  const bytes = await readFile(backupFile(home, id));
  bytes[60] ^= 1;
  await writeFile(backupFile(home, id), Buffer.concat([bytes, Buffer.alloc(100)]));

  const result = await json(kubesweep, ["restore", id, "--yes"], { code: 1 });

  expect(result).toMatchObject({ damaged: 1, counts: { restored: 1 } });
});

test("a run that is still saving keeps its backup when another process needs room", async ({
  namespace,
  kubesweep,
  spawnKubesweep,
  proxy,
  home,
}) => {
  await namespace.createMany([...bulky("slow", 3), secret("last", OLD), ...bulky("other", 3, { app: "other" })]);
  const gate = new EventEmitter();
  proxy.intercept({ method: "GET", path: "secrets/last" }, () => once(gate, "open"), { times: 1 });
  const slow = spawnKubesweep([...SWEEP, "-o", "json"], { kubeconfig: proxy.kubeconfig() });
  const sizes = async () =>
    Promise.all(
      (await readdir(backupFolder(home))).map(async (name) => (await stat(join(backupFolder(home), name))).size),
    );
  await slow.until("a first chunk", async () => existsSync(backupFolder(home)) && (await sizes())[0] > 30_000);

  await slow.until("the last read", () => gate.listenerCount("open"));

  const other = await kubesweep(["select", "-l", "app=other", "--yes", "--backup-limit", "50Ki"]);
  gate.emit("open");

  expect(other).toMatchObject(failure(/would pass the limit/));
  const { id } = JSON.parse((await slow.exited).stdout);
  const plan = await json(kubesweep, ["restore", id, "--dry-run"], { kubeconfig: proxy.kubeconfig() });
  expect(plan.counts.planned).toBe(4);
});

test("backups expire after seven days", async ({ namespace, home, sweep }) => {
  const sweptDaysAgo = async (days: number) => {
    await namespace.create(configMap("a", OLD));
    const file = backupFile(home, await sweep(["--kinds", "cm"]));
    await utimes(file, new Date(), new Date(Date.now() - days * 86_400_000));
    return file;
  };

  const files = [await sweptDaysAgo(6.9), await sweptDaysAgo(7.1), await sweptDaysAgo(0)];

  expect(files.map(existsSync)).toEqual([true, false, true]);
});
