import { cp } from "node:fs/promises";
import { dirname } from "node:path";
import { expect } from "vitest";
import { backupFolder, json, outcomesOf, test } from "./fixtures.ts";

// The samples are what an earlier release wrote. Never make them again: a new format gets a folder of its own.
const ID = "9e8005852c43";
const env = { KUBESWEEP_BACKUP_KEY: "the key of the samples" };

test("a backup and a run record of format 1 open whole", async ({ cluster, kubesweep, home }) => {
  await cp(new URL("../../formats/1", import.meta.url), dirname(backupFolder(home)), { recursive: true });
  const namespace = await cluster.createNamespace({ name: "format-1" });

  const report = await json(kubesweep, ["runs", ID]);
  const restoration = await json(kubesweep, ["restore", ID, "--yes", "--context", "testbed"], { env });

  expect(report).toMatchObject({ cluster: "staging", policy: "select", requestedBy: "ci@runner", state: "done" });
  expect(report.counts).toMatchObject({ planned: 2, kept: 1, failed: 0 });
  expect(outcomesOf(report)).toEqual({
    "ConfigMap/cart": "deleted",
    "ConfigMap/marked": "kept",
    "Secret/login": "deleted",
  });
  expect(outcomesOf(restoration)).toEqual({ "ConfigMap/cart": "restored", "Secret/login": "restored" });
  const cart = await namespace.get("ConfigMap", "cart");
  expect(cart.data).toEqual({ key: "value", greeting: "grüß dich" });
  expect(await namespace.get("Secret", "login")).toMatchObject({
    data: { password: btoa("correct-horse") },
    metadata: { ownerReferences: [{ uid: cart.metadata.uid }], managedFields: [{ manager: "deployer" }] },
  });
});

test("a backup and a run record of format 2 open whole", async ({ cluster, kubesweep, home }) => {
  await cp(new URL("../../formats/2", import.meta.url), dirname(backupFolder(home)), { recursive: true });
  const namespace = await cluster.createNamespace({ name: "format-2" });

  const report = await json(kubesweep, ["runs", "0227b4a1b952"]);
  const restoration = await json(kubesweep, ["restore", report.id, "--yes", "--context", "testbed"], { env });

  expect(outcomesOf(report)).toEqual({ "ConfigMap/cart": "deleted", "Secret/login": "cascaded" });
  expect(outcomesOf(restoration)).toEqual({ "ConfigMap/cart": "restored", "Secret/login": "restored" });
  const cart = await namespace.get("ConfigMap", "cart");
  expect(cart.data).toMatchObject({ greeting: "grüß dich" });
  expect(await namespace.get("Secret", "login")).toMatchObject({
    data: { password: btoa("correct-horse") },
    metadata: { ownerReferences: [{ uid: cart.metadata.uid }] },
  });
});
