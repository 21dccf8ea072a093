import { describe, expect } from "vitest";
import { statusOf } from "../../support/custom-resources.ts";
import { outcomesOf } from "../../support/runners.ts";
import type { Json } from "../../testbed/api.ts";
import { type Cli, json } from "./fixtures.ts";
import { test, WITH_KEY } from "./samples.ts";

// The samples are what release 0.1.0 wrote. Never make them again: a new format gets a folder of its own.

/** The run is listed, and opens with all that release 0.1.0 said of it. Returns it as it opened. */
async function expectWhole(cli: Cli, earlier: Json): Promise<Json> {
  // These two are worked out at the time of asking.
  const { backedUp: _, stop, objects, ...summary } = earlier;
  const [listed, opened] = await Promise.all([json(cli, ["runs"]), json(cli, ["runs", earlier.id])]);
  expect(listed).toMatchObject([summary]);
  expect(opened).toMatchObject({ ...summary, objects });
  expect(opened.stop?.reason).toBe(stop?.reason);
  return opened;
}

async function finished({ api }, id: string): Promise<Json> {
  const { body } = await api("GET", `/runs/${id}?wait=1m`);
  expect(body).toMatchObject({ state: "done", counts: { failed: 0 }, gaps: [] });
  expect(body.stop).toBeUndefined();
  return body;
}

test("a finished run of format 1 in Redis opens whole, and restores", async ({
  loadRedisSample,
  namespace,
  startService,
}) => {
  const earlier = await loadRedisSample("finished");
  const { kubesweep } = await startService(["serve"], WITH_KEY);

  const report = await expectWhole(kubesweep, earlier);
  const restoration = await json(kubesweep, ["restore", earlier.id, "--yes"]);

  expect(report).toMatchObject({ state: "done", backedUp: true, counts: { planned: 3, deleted: 3 } });
  expect(outcomesOf(restoration)).toEqual({
    "ConfigMap/cart": "restored",
    "Secret/login": "restored",
    "Service/web": "restored",
  });
  const cart = await namespace.get("ConfigMap", "cart");
  expect(cart.data).toEqual({ key: "value", greeting: "grüß dich" });
  expect(await namespace.get("Secret", "login")).toMatchObject({
    data: { password: btoa("correct-horse") },
    metadata: { ownerReferences: [{ uid: cart.metadata.uid }] },
  });
});

test("a run of format 1 still says what would lift each guard", async ({ loadRedisSample, startService }) => {
  const earlier = await loadRedisSample("kept");
  const { kubesweep } = await startService(["serve"], WITH_KEY);

  const { objects } = await expectWhole(kubesweep, earlier);

  expect(objects.map(({ name, outcome, reason, liftedBy }) => [name, outcome, reason, liftedBy])).toEqual([
    ["child", "kept", "controlled", "--include controlled"],
    ["marked", "kept", "keep-marker", undefined],
    ["plain", "deleted", "selected", undefined],
    ["data", "kept", "protected-kind", "--kinds PersistentVolumeClaim"],
  ]);
  expect((await kubesweep(["runs", earlier.id])).stdout).toContain("--include controlled");
});

// Release 0.1.0 planned again, from the stored manifest, only after a minute's wait.
describe.for([
  ["at once", 0],
  ["after an hour", 3_600_000],
] as const)("a held prune of format 1 that is approved %s", ([, waitedMs]) => {
  const age = (run: Json) => {
    run.reviewedAt -= waitedMs;
  };

  test("deletes its garbage and spares the rest", async ({ loadRedisSample, namespace, startService }) => {
    const earlier = await loadRedisSample("held", age);
    const { kubesweep } = await startService(["serve"], WITH_KEY);
    expect(await expectWhole(kubesweep, earlier)).toMatchObject({ state: "held", counts: { planned: 3 } });

    const report = await json(kubesweep, ["approve", earlier.id]);

    expect(report.state).toBe("done");
    expect(outcomesOf(report)).toMatchObject({ "ConfigMap/leftover": "deleted", "Secret/old-login": "deleted" });
    const others = (await namespace.names("ConfigMap")).filter((name) => !["owner", "marked"].includes(name));
    expect(others).toEqual(["unrelated", "wanted-a", "wanted-b"]);
    expect(await namespace.names("Secret")).toEqual(["wanted-c"]);
  });

  test("keeps the planned owner of a marked object", async ({ loadRedisSample, namespace, startService }) => {
    const earlier = await loadRedisSample("held", age);
    expect(outcomesOf(earlier)).toMatchObject({ "ConfigMap/owner": "planned" });
    const { kubesweep } = await startService(["serve"], WITH_KEY);

    const report = await json(kubesweep, ["approve", earlier.id]);

    expect(outcomesOf(report)).toMatchObject({ "ConfigMap/owner": "kept: holds-kept" });
    expect(await namespace.names("ConfigMap")).toEqual(["marked", "owner", "unrelated", "wanted-a", "wanted-b"]);
  });
});

// In the three tests below, an API with no worker shows the run before anything moves it on.

test("a run of format 1 whose worker was killed in mid-sweep finishes, and restores", async ({
  loadRedisSample,
  namespace,
  startService,
}) => {
  const earlier = await loadRedisSample("sweeping");
  expect(await expectWhole((await startService(["api"])).kubesweep, earlier)).toMatchObject({ state: "sweeping" });
  const service = await startService(["serve"], WITH_KEY);

  const report = await finished(service, earlier.id);

  expect(report.counts).toMatchObject({ planned: 4, deleted: 3, gone: 1, kept: 1 });
  expect(outcomesOf(report)).toEqual({
    // The killed worker deleted it, and had not recorded that.
    "ConfigMap/first": "gone",
    "ConfigMap/marked": "kept: keep-marker",
    "ConfigMap/second": "deleted",
    "Service/web": "deleted",
    "ServiceAccount/robot": "deleted",
  });
  expect(await namespace.names("ConfigMap")).toEqual(["live", "marked"]);
  expect(await namespace.names("ServiceAccount", "app=old")).toEqual([]);
  expect(outcomesOf(await json(service.kubesweep, ["restore", earlier.id, "--yes"]))).toEqual({
    "ConfigMap/first": "restored",
    "ConfigMap/second": "restored",
    "Service/web": "restored",
    "ServiceAccount/robot": "restored",
  });
});

test("a run of format 1 whose worker was killed in mark finishes", async ({
  loadRedisSample,
  namespace,
  startService,
}) => {
  const earlier = await loadRedisSample("marking");
  expect(await expectWhole((await startService(["api"])).kubesweep, earlier)).toMatchObject({ state: "marking" });

  const report = await finished(await startService(["serve"], WITH_KEY), earlier.id);

  expect(report.counts).toMatchObject({ planned: 3, deleted: 3, gone: 0, kept: 1 });
  expect(outcomesOf(report)).toEqual({
    "ConfigMap/cart": "deleted",
    "ConfigMap/marked": "kept: keep-marker",
    "Secret/login": "deleted",
    "ServiceAccount/robot": "deleted",
  });
  expect(await namespace.names("ConfigMap")).toEqual(["live", "marked"]);
  expect(await namespace.names("Secret")).toEqual([]);
  expect(await namespace.names("ServiceAccount", "app=old")).toEqual([]);
});

test("a watching policy's run of format 1 finishes within its one kind, and the policy goes on", async ({
  loadRedisSample,
  namespace,
  startService,
}) => {
  const earlier = await loadRedisSample("narrowed");
  expect(await expectWhole((await startService(["api"])).kubesweep, earlier)).toMatchObject({ state: "marking" });

  const report = await finished(await startService(["serve"], WITH_KEY), earlier.id);

  expect(outcomesOf(report)).toEqual({ "ConfigMap/expired": "deleted" });
  expect(await namespace.names("ConfigMap")).toEqual(["live"]);
  await expect.poll(() => namespace.names("Secret")).toEqual([]);
  await expect
    .poll(() => statusOf(namespace, "SweepPolicy", "ttl"))
    .toMatchObject({ conditions: [{ status: "True", reason: "Watching" }] });
});

test("a local run of format 1 that was killed in mid-sweep opens as failed, and restores", async ({
  loadDiskSample,
  namespace,
  kubesweep,
}) => {
  const earlier = await loadDiskSample("killed");

  const report = await expectWhole(kubesweep, earlier);
  const restoration = await json(kubesweep, ["restore", earlier.id, "--yes"], WITH_KEY);

  expect(report).toMatchObject({ state: "failed", stop: { message: expect.stringContaining("mid-run") } });
  expect(restoration.counts).toMatchObject({ restored: 2, failed: 0 });
  expect(await namespace.names("ConfigMap")).toEqual(["first", "live", "marked", "second"]);
  expect(await namespace.names("Service")).toEqual(["web"]);
});
