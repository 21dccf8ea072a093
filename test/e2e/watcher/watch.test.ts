import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "vitest";
import {
  annotated,
  clusterPolicy,
  eventsAbout,
  readyOf,
  statusOf,
  sweepPolicy,
  withTtl,
} from "../../support/custom-resources.ts";
import { builder, configMap, crd, lease, pod } from "../../support/objects.ts";
import { test } from "../../support/watching.ts";
import { uniqueName } from "../../testbed/identities.ts";

const KIND = "SweepPolicy";
const EXPIRING = { rule: "expired", kinds: ["cm"], watch: true, action: "delete" };
const KEEP = { "kubesweep.dev/keep": "true" };
const inSeconds = (seconds: number) => new Date(Date.now() + seconds * 1000).toISOString();
const expiring = (name: string, date: string) => annotated(name, { "kubesweep.dev/expires": date });

const A_DAY_FAST = `const Real = Date;
const now = () => Real.now() + 86_400_000;
globalThis.Date = new Proxy(Real, {
  construct: (_, args) => new Real(...(args.length > 0 ? args : [now()])),
  get: (_, key) => (key === "now" ? now : Real[key]),
});`;

test("nothing goes early and nothing spins, with long TTLs, bad ones and a fast clock", async ({
  namespace,
  home,
  proxy,
  startService,
}) => {
  await writeFile(join(home, "clock.cjs"), A_DAY_FAST);
  const env = { NODE_OPTIONS: `--require ${join(home, "clock.cjs")}`, TZ: "Pacific/Kiritimati" };
  const bad = ["10ay", "10", "-1h", ""].map((value, index) => withTtl(`bad-${index}`, value));
  const long = [withTtl("century", "5200w"), withTtl("hour", "1h"), withTtl("month", "30d")];
  await namespace.createMany([...bad, ...long, sweepPolicy("ttl", { ...EXPIRING, warnBefore: "2h" })]);
  await startService(["serve"], { kubeconfig: proxy.kubeconfig(), env });
  await expect.poll(() => statusOf(namespace, KIND, "ttl")).toMatchObject({ lastRun: { counts: { kept: 4 } } });

  const date = inSeconds(3);
  await namespace.create(expiring("short", date));
  await expect.poll(() => namespace.get("ConfigMap", "short")).toBeUndefined();

  expect(proxy.requests({ method: "DELETE" }).map(({ time }) => time >= Date.parse(date))).toEqual([true]);
  expect(await namespace.names("ConfigMap")).toHaveLength(7);
  expect(proxy.requests({ path: "/configmaps", watch: false }).length).toBeLessThan(12);
  expect(await eventsAbout(namespace, "hour", "ExpiringSoon")).toHaveLength(1);
  expect(await eventsAbout(namespace, "month")).toEqual([]);
});

test("a TTL that is extended, shortened or removed after its timer was armed is honoured", async ({
  namespace,
  redis,
  startService,
}) => {
  const setDate = (name: string, date: string | null) =>
    namespace.patch("ConfigMap", name, { metadata: { annotations: { "kubesweep.dev/expires": date } } });
  await namespace.createMany([expiring("shortened", inSeconds(3600)), sweepPolicy("ttl", EXPIRING)]);
  await startService(["watcher"]);
  await expect.poll(() => redis.client.keys("*parts*")).toHaveLength(1);
  const [timers] = await redis.client.keys("*parts*");
  const armedFor = async () => Number((await redis.client.zrange(timers, 0, 0, "WITHSCORES"))[1]) - Date.now();

  // No worker runs yet, so however slow this is, the edits come between the timer and its run.
  const date = inSeconds(1);
  await namespace.createMany(["extended", "removed", "untouched"].map((name) => expiring(name, date)));
  await expect.poll(armedFor).toBeLessThan(60_000);
  await setDate("extended", inSeconds(3600));
  await setDate("removed", null);
  await startService(["worker"]);
  await expect.poll(() => namespace.names("ConfigMap")).toEqual(["extended", "removed", "shortened"]);

  await setDate("shortened", inSeconds(1));
  await expect.poll(() => namespace.names("ConfigMap")).toEqual(["extended", "removed"]);
});

test("a search of the whole scope that takes over a timer sets it again for what is due later", async ({
  namespace,
  redis,
  startService,
}) => {
  await namespace.createMany([withTtl("past", "0s"), withTtl("later", "1h"), sweepPolicy("ttl", EXPIRING)]);
  const watcher = await startService(["watcher"]);
  await expect.poll(() => redis.client.keys("*parts*")).toHaveLength(1);
  const [timers] = await redis.client.keys("*parts*");
  await watcher.process.kill();
  await startService(["worker"]);

  await expect.poll(() => namespace.names("ConfigMap")).toEqual(["later"]);
  const armedFor = async () => Number((await redis.client.zrange(timers, 0, 0, "WITHSCORES"))[1]) - Date.now();
  await expect.poll(armedFor).toBeGreaterThan(3_000_000);
});

test("maxDeletes counts over the last hour, and approval goes past it", async ({ namespace, startService }) => {
  await namespace.createMany([
    withTtl("a", "0s"),
    withTtl("b", "0s"),
    sweepPolicy("ttl", { ...EXPIRING, maxDeletes: 2 }),
  ]);
  const service = await startService(["serve"]);
  await expect.poll(() => namespace.names("ConfigMap")).toEqual([]);

  await namespace.create(withTtl("c", "0s"));
  await expect
    .poll(() => readyOf(namespace, KIND, "ttl"))
    .toMatchObject({
      reason: "LimitExceeded",
      message: expect.stringMatching(/after 2 in the last hour.*kubesweep approve/),
    });
  expect(await namespace.names("ConfigMap")).toEqual(["c"]);

  await expect
    .poll(async () => {
      await service.api("POST", `/runs/${(await statusOf(namespace, KIND, "ttl")).lastRun.id}/approve`);
      return namespace.names("ConfigMap");
    })
    .toEqual([]);
});

test("a watch takes preview Namespaces, and kinds that appear after it began", async ({
  cluster,
  namespace,
  startService,
}) => {
  const group = `${uniqueName("late")}.example.com`;
  const prefix = uniqueName("preview");
  await cluster.create(
    clusterPolicy("previews", { ...EXPIRING, kinds: ["Namespace"], namespaces: [`${prefix}-*`], defaultTtl: "1s" }),
  );
  await cluster.create(clusterPolicy("late", { ...EXPIRING, kinds: [`*.${group}`], namespaces: [namespace.name] }));
  await startService(["serve"]);
  await expect.poll(() => statusOf(cluster, "ClusterSweepPolicy", "late")).toHaveProperty("lastRun");

  const phase = async (name: string) => (await cluster.get("Namespace", name))?.status.phase;
  await cluster.createNamespace({ name: `${prefix}-long`, annotations: { "kubesweep.dev/ttl": "1h" } });
  await cluster.createNamespace({ name: `${prefix}-old` });
  // Before the new kind: one that can't be listed yet would keep the Namespace until a run a minute later.
  await expect.poll(() => phase(`${prefix}-old`)).not.toBe("Active");

  await cluster.create(crd(group, "Gadget"));
  await cluster.applyCrd(crd(group, "Gadget"));
  const gadget = builder(`${group}/v1`, "Gadget");
  await namespace.createMany([gadget("old", { "cleanup.kyverno.io/ttl": "0s" }), gadget("live")]);

  await expect.poll(() => namespace.names(`${group}/v1/Gadget`)).toEqual(["live"]);
  expect([await phase(`${prefix}-long`), await phase(namespace.name)]).toEqual(["Active", "Active"]);
});

test("a watch that falls silent or loses its place misses nothing", async ({ namespace, proxy, startService }) => {
  const watches = { path: "/configmaps", watch: true };
  await namespace.createMany([configMap("live"), sweepPolicy("ttl", EXPIRING)]);
  await Promise.all([
    startService(["watcher", "--request-timeout", "1s"], { kubeconfig: proxy.kubeconfig() }),
    startService(["worker"]),
  ]);
  await expect.poll(() => statusOf(namespace, KIND, "ttl")).toHaveProperty("lastRun");
  await expect.poll(() => proxy.requests(watches)).not.toEqual([]);
  expect(proxy.requests(watches)[0].query.allowWatchBookmarks).toBe("true");

  proxy.silenceWatches();
  await namespace.create(withTtl("unheard", "0s"));
  await expect.poll(() => namespace.names("ConfigMap")).toEqual(["live"]);

  // From here on no watch delivers anything, so only a list can find the object.
  const gone = { type: "ERROR", object: { kind: "Status", code: 410, message: "too old resource version" } };
  const expired = proxy.intercept(watches, ({ respond }) => respond(200, `${JSON.stringify(gone)}\n`));
  await proxy.down();
  await proxy.up();
  await expect.poll(() => expired.hits).toBeGreaterThan(0);
  await namespace.create(withTtl("compacted", "0s"));
  await expect.poll(() => namespace.names("ConfigMap")).toEqual(["live"]);
});

test("a keep marker holds against every rule that a stored policy can have", async ({
  cluster,
  namespace,
  startService,
}) => {
  const id = namespace.name;
  const leases = cluster.in("kube-node-lease");
  const pair = (build, name: string, extra = {}) => [
    build(`${name}-plain`, { [id]: name }, extra),
    build(`${name}-marked`, { [id]: name, ...KEEP }, extra),
  ];
  await leases.createMany(pair(lease, id, { spec: { renewTime: "2020-01-01T00:00:00.000000Z" } }));
  await namespace.createMany([
    ...pair(configMap, "select"),
    ...pair(configMap, "unused"),
    ...pair(configMap, "expired", { metadata: { annotations: { "kubesweep.dev/ttl": "0s" } } }),
    ...pair(pod, "pods", { status: { phase: "Failed", reason: "Evicted" } }),
  ]);
  await namespace.createMany([
    sweepPolicy("select", { ...EXPIRING, rule: "select", selector: `${id}=select` }),
    sweepPolicy("unused", { rule: "unused", selector: `${id}=unused`, olderThan: "0s", action: "delete", every: "1s" }),
    sweepPolicy("expired", EXPIRING),
    sweepPolicy("pods", { rule: "pods", watch: true, action: "delete" }),
    clusterPolicy("leases", { rule: "leases", selector: id, watch: true, action: "delete" }),
  ]);
  await startService(["serve"]);

  await expect.poll(() => namespace.names("ConfigMap")).toEqual(["expired-marked", "select-marked", "unused-marked"]);
  await expect.poll(() => namespace.names("Pod")).toEqual(["pods-marked"]);
  await expect.poll(() => leases.names("Lease", id)).toEqual([`${id}-marked`]);

  await leases.patch("Lease", `${id}-marked`, { metadata: { labels: { "kubesweep.dev/keep": null } } });
  await expect.poll(() => leases.names("Lease", id)).toEqual([]);
});
