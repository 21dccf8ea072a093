import { expect } from "vitest";
import { clusterPolicy, eventReasons, readyOf, statusOf, sweepPolicy } from "../../support/custom-resources.ts";
import { configMap } from "../../support/objects.ts";
import { test } from "../../support/watching.ts";
import { reservePort } from "../../testbed/ports.ts";

const KIND = "SweepPolicy";
const selecting = (app: string, fields = {}) => ({ rule: "select", kinds: ["cm"], selector: `app=${app}`, ...fields });
const deleting = (app: string, fields = {}) => selecting(app, { action: "delete", ...fields });
const apps = (...names: string[]) => names.map((app) => configMap(app, { app }));

test("each trigger runs its policy when it says, and a bad policy stops no other", async ({
  namespace,
  startService,
}) => {
  await namespace.createMany([
    ...apps("once", "report", "yearly", "suspended", "bad"),
    sweepPolicy("bad-cel", deleting("bad", { where: "object.(" })),
    sweepPolicy("bad-kind", deleting("bad", { kinds: ["nothings"] })),
    sweepPolicy("bad-zone", deleting("bad", { schedule: "@daily", timeZone: "Mars/Olympus" })),
    sweepPolicy("once", deleting("once")),
    sweepPolicy("report", selecting("report")),
    sweepPolicy("every", deleting("every", { every: "1s" })),
    sweepPolicy("yearly", deleting("yearly", { schedule: "0 9 1 7 *", timeZone: "Asia/Kolkata" })),
    sweepPolicy("midnight", selecting("yearly", { schedule: "@midnight" })),
    sweepPolicy("suspended", deleting("suspended", { every: "1s", suspend: true })),
  ]);
  const service = await startService(["serve"]);
  const verdicts = async () =>
    Object.fromEntries(
      (await namespace.list(KIND)).map(({ metadata, status }) => [
        metadata.name,
        `${status?.conditions[0].status} ${status?.conditions[0].reason}`,
      ]),
    );
  await expect.poll(verdicts).toEqual({
    "bad-cel": "False InvalidPolicy",
    "bad-kind": "False InvalidPolicy",
    "bad-zone": "False InvalidPolicy",
    once: "True Completed",
    report: "True Completed",
    every: "True Scheduled",
    yearly: "True Scheduled",
    midnight: "True Scheduled",
    suspended: "False Suspended",
  });
  expect((await statusOf(namespace, KIND, "yearly")).nextRunTime).toMatch(/-07-01T03:30:00/);
  expect((await statusOf(namespace, KIND, "once")).lastRun.counts).toMatchObject({ planned: 1, deleted: 1 });
  expect((await statusOf(namespace, KIND, "report")).lastRun.counts).toMatchObject({ planned: 1, deleted: 0 });
  await expect.poll(() => eventReasons(namespace, "once")).toEqual(["Swept"]);
  await expect.poll(() => eventReasons(namespace, "report")).toEqual(["Reported"]);
  await expect.poll(() => eventReasons(namespace, "bad-cel")).toEqual(["InvalidPolicy"]);

  await namespace.createMany(apps("once", "every"));
  await expect.poll(() => namespace.names("ConfigMap")).toEqual(["bad", "once", "report", "suspended", "yearly"]);

  await namespace.patch(KIND, "once", { spec: { maxDeletes: 5 } });
  await namespace.patch(KIND, "suspended", { spec: { suspend: false } });
  await expect.poll(() => namespace.names("ConfigMap")).toEqual(["bad", "report", "yearly"]);

  // Of all the ticks, only the one that found something is kept.
  const keptRuns = async () => JSON.parse((await service.kubesweep(["runs", "-o", "json"])).stdout);
  await expect
    .poll(async () => (await keptRuns()).filter(({ policy, state }) => policy.endsWith("/every") && state === "done"))
    .toHaveLength(1);
});

test("a held run waits for approval, and ends when its policy changes or runs again", async ({
  namespace,
  startService,
}) => {
  const names = ["approved", "deleted", "edited", "suspended", "ticking"];
  const policy = (name: string) =>
    sweepPolicy(name, selecting(name, { action: "approve", every: name === "ticking" ? "1s" : "1h" }));
  await namespace.createMany([...apps(...names), ...names.map(policy)]);
  const service = await startService(["serve"]);
  const held = {};
  for (const name of names) {
    await expect.poll(() => statusOf(namespace, KIND, name)).toMatchObject({ lastRun: { state: "held" } });
    held[name] = (await statusOf(namespace, KIND, name)).lastRun.id;
  }
  expect(await readyOf(namespace, KIND, "approved")).toMatchObject({
    reason: "AwaitingApproval",
    message: expect.stringContaining(`kubesweep approve ${held.approved}`),
  });

  await namespace.delete(KIND, "deleted");
  await namespace.patch(KIND, "edited", { spec: { selector: "app=other" } });
  await namespace.patch(KIND, "suspended", { spec: { suspend: true } });
  for (const name of names.slice(1)) {
    await expect.poll(async () => (await service.api("GET", `/runs/${held[name]}`)).body.state).toBe("cancelled");
    expect((await service.api("POST", `/runs/${held[name]}/approve`)).status).toBe(409);
  }
  await expect.poll(async () => (await statusOf(namespace, KIND, "suspended")).lastRun.state).toBe("cancelled");

  await service.api("POST", `/runs/${held.approved}/approve`);
  await expect.poll(async () => (await statusOf(namespace, KIND, "approved")).lastRun.counts.deleted).toBe(1);
  expect(await namespace.names("ConfigMap")).toEqual(names.slice(1));
});

test("a schedule goes on after a refused delete and after a stray 404", async ({ namespace, proxy, startService }) => {
  const refusal = proxy.intercept({ method: "DELETE", path: "/protected" }, ({ respond }) => respond(403));
  await namespace.createMany([
    configMap("protected", { app: "old" }),
    configMap("plain", { app: "old" }),
    sweepPolicy("old", deleting("old", { every: "1s" })),
  ]);
  await startService(["serve"], { kubeconfig: proxy.kubeconfig() });
  await expect.poll(() => readyOf(namespace, KIND, "old")).toMatchObject({ status: "False", reason: "DeleteFailed" });
  expect(await namespace.names("ConfigMap")).toEqual(["protected"]);

  const stray = proxy.intercept(
    { method: "GET", path: "/sweeppolicies/old" },
    ({ respond }) => respond(404, "not found"),
    { times: 1 },
  );
  await expect.poll(() => stray.hits).toBe(1);
  refusal.remove();
  await expect.poll(() => readyOf(namespace, KIND, "old")).toMatchObject({ status: "True", reason: "Scheduled" });
  expect(await namespace.names("ConfigMap")).toEqual([]);
});

test("a policy sweeps its other clusters while one is down, and can be widened for a teardown", async ({
  cluster,
  namespace,
  proxy,
  startService,
}) => {
  const other = await cluster.createNamespace();
  const app = namespace.name;
  await proxy.down();
  const kubeconfig = cluster.kubeconfig([
    { name: "management", namespace: namespace.name },
    { name: "workload", server: proxy.url },
    { name: "retired", server: `https://127.0.0.1:${await reservePort()}` },
  ]);
  await namespace.create(configMap("near", { app }));
  await other.createMany([configMap("far", { app }), configMap("live")]);
  const spec = deleting(app, { every: "1s", namespaces: [namespace.name], clusters: ["workload", "management"] });
  await cluster.create(clusterPolicy("both", spec));
  await startService(["serve"], { kubeconfig });
  const ready = () => readyOf(cluster, "ClusterSweepPolicy", "both");

  await expect.poll(() => namespace.names("ConfigMap")).toEqual([]);
  await expect
    .poll(ready)
    .toMatchObject({ reason: "ClusterUnreachable", message: expect.stringMatching(/^workload: /) });
  await proxy.up();
  await expect.poll(ready).toMatchObject({ status: "True", reason: "Scheduled" });
  expect(await other.names("ConfigMap")).toEqual(["far", "live"]);

  await cluster.patch("ClusterSweepPolicy", "both", { spec: { namespaces: null, clusters: ["retired", "workload"] } });
  await expect.poll(() => other.names("ConfigMap")).toEqual(["live"]);
  expect(proxy.requests({ method: "DELETE", path: "/far" })).toHaveLength(1);
});
