import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { Json } from "../../testbed/api.ts";
import { CHART, type Release, SERVICES, test } from "./release.ts";

const templateOf = async ({ name, namespace }: Release, component: string): Promise<Json> =>
  (await namespace.get(component === "redis" ? "StatefulSet" : "Deployment", `${name}-${component}`)).spec.template;

const argsOf = async (release: Release, component: string): Promise<string[]> =>
  (await templateOf(release, component)).spec.containers[0].args;

const backupFlags = async (release: Release) =>
  (await argsOf(release, "worker")).filter((arg) => arg.startsWith("--backup"));

test("only workers get the store, its Secret and the cloud role", async ({ release }) => {
  const role = { "eks.amazonaws.com/role-arn": "arn:aws:iam::111122223333:role/backups" };
  const worker = { backupStore: "s3://backups/prod", backupStoreSecret: "s3", serviceAccountAnnotations: role };
  expect(await release.deploy({ worker })).toContain("Backups go to s3://backups/prod.");

  expect(await backupFlags(release)).toEqual(["--backup-store=s3://backups/prod", "--backup-days=7"]);
  const { spec } = await release.pod("worker");
  expect(spec.containers[0].envFrom).toEqual([{ secretRef: { name: "s3" } }]);
  expect(JSON.stringify(spec.initContainers)).not.toContain('"s3');
  for (const other of ["watcher", "api", "redis"] as const) {
    expect(JSON.stringify((await release.pod(other)).spec), other).not.toMatch(/"s3"|--backup/);
  }
  const roleOf = async (service: string) =>
    (await release.namespace.get("ServiceAccount", `${release.name}-${service}`)).metadata.annotations[
      "eks.amazonaws.com/role-arn"
    ];
  expect(await Promise.all(SERVICES.map(roleOf))).toEqual([undefined, ...Object.values(role), undefined]);

  // Pods that run already would keep the old role.
  const before = await templateOf(release, "worker");
  await release.deploy({ worker: { ...worker, serviceAccountAnnotations: { "eks.amazonaws.com/role-arn": "other" } } });
  expect(await templateOf(release, "worker")).not.toEqual(before);
});

test("the limit is passed only when set, and needs no room in Redis with a store", async ({ release }) => {
  expect(await release.deploy()).toContain("Backups are in Redis");
  expect(await backupFlags(release)).toEqual(["--backup-days=7"]);

  const worker = { backupStore: "s3://backups", backupDays: 30, backupLimit: "50Gi" };
  expect(await release.deploy({ worker, redis: { maxMemory: "256Mi" } })).toContain("up to worker.backupLimit (50Gi)");
  expect(await backupFlags(release)).toEqual([
    "--backup-store=s3://backups",
    "--backup-days=30",
    "--backup-limit=50Gi",
  ]);
});

test("a release with the defaults of 0.1.0 upgrades with them or with the new ones", async ({ release, home }) => {
  const chart = join(home, "released");
  cpSync(CHART, chart, { recursive: true });
  cpSync(new URL("values-0.1.0.yaml", import.meta.url), join(chart, "values.yaml"));
  await release.deploy({}, { chart });
  // Its claim is made before its pod.
  await release.pod("redis");

  expect(await release.deploy({}, { flags: ["--reuse-values"] })).not.toContain("patch pvc");
  expect(await backupFlags(release)).toEqual(["--backup-limit=256Mi"]);
  expect(await argsOf(release, "redis")).toContain("--maxmemory 768mb");

  const notes = await release.deploy({}, { flags: ["--reset-then-reuse-values"] });
  expect(await backupFlags(release)).toEqual(["--backup-days=7"]);
  expect(await argsOf(release, "redis")).toContain("--maxmemory 1536mb");
  expect(notes).toContain("Redis' volume stays at 4Gi, though redis.storage is 6Gi");
  expect(notes).toContain(`patch pvc data-${release.name}-redis-0`);
});
