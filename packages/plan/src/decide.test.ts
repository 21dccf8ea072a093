import { describe, expect, test } from "vitest";
import {
  builder,
  configMap,
  deployment,
  job,
  persistentVolumeClaim,
  pod,
  replicaSet,
  secret,
  service,
  statefulSet,
} from "../../../test/support/objects.ts";
import { live, planOver } from "../../../test/support/pure-plan.ts";
import { retractCascades } from "./cascaded.ts";
import { nextWave } from "./order.ts";

const OLD = { app: "old" };
const KEEP = { "kubesweep.dev/keep": "true" };
const namespace = builder("v1", "Namespace");
const annotated = (annotations) => ({ metadata: { annotations } });
const mounts = (name) => ({ spec: { volumes: [{ secret: { secretName: name } }] } });
const templateMounts = (name) => ({ spec: { template: mounts(name) } });

const web = live(deployment("web", OLD));
const other = live(configMap("other"));
const db = live(statefulSet("db", OLD));
const shop = live(namespace("shop", OLD));
const finished = live(job("done", OLD, { status: { conditions: [{ type: "Complete", status: "True" }] } }));
const middle = live(configMap("middle"), web);
const volume = (policy) =>
  live(
    builder("v1", "PersistentVolume")(
      "disk",
      {},
      {
        spec: {
          claimRef: { namespace: "shop", name: "data" },
          capacity: { storage: "8Gi" },
          persistentVolumeReclaimPolicy: policy,
        },
      },
    ),
  );
const boundClaim = (...owners) => live(persistentVolumeClaim("data", {}, { spec: { volumeName: "disk" } }), ...owners);
const webhook = (failurePolicy) =>
  live(
    builder("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration")(
      "hook",
      {},
      { webhooks: [{ failurePolicy, clientConfig: { service: { namespace: "shop", name: "hook" } } }] },
    ),
  );
const NAMESPACES = { kinds: ["Namespace"] };

test.for([
  [
    "a dependent cascades at any depth",
    [web, middle, live(secret("leaf"), middle)],
    {},
    { "Deployment/web": "planned", "ConfigMap/middle": "cascaded", "Secret/leaf": "cascaded" },
  ],
  [
    "a marker keeps every owner above it",
    [web, middle, live(secret("leaf", KEEP), middle)],
    {},
    { "Deployment/web": "holds-kept" },
  ],
  [
    "a marker that has run out keeps nothing",
    [web, live(secret("s", { "kubesweep.dev/keep-until": "2020-01-01" }), web)],
    {},
    { "Deployment/web": "planned", "Secret/s": "cascaded" },
  ],
  [
    "a surviving owner stops the cascade",
    [web, other, live(secret("s", KEEP), web, other)],
    {},
    { "Deployment/web": "planned" },
  ],
  [
    "an owner that is gone does not",
    [web, live(configMap("unrelated")), live(secret("s", KEEP), web, other)],
    {},
    { "Deployment/web": "holds-kept" },
  ],
  [
    "nor does one in another namespace",
    [web, live(configMap("other", {}, { metadata: { namespace: "far" } })), live(secret("s", KEEP), web, other)],
    {},
    { "Deployment/web": "holds-kept" },
  ],
  [
    "one owner that stays anyway is enough",
    [web, db, live(secret("shared", KEEP), web, db), live(secret("own", KEEP), db)],
    {},
    { "Deployment/web": "planned", "StatefulSet/db": "holds-kept" },
  ],
  [
    "orphaning takes nothing",
    [web, live(secret("s", KEEP), web)],
    { cascade: "orphan" },
    { "Deployment/web": "planned" },
  ],
  [
    "a survivor's need keeps the owner",
    [web, live(secret("s"), web), live(pod("p", {}, mounts("s")))],
    {},
    { "Deployment/web": "holds-kept" },
  ],
  [
    "what goes needs nothing",
    [live(deployment("web", OLD, templateMounts("s"))), live(secret("s", OLD))],
    {},
    { "Deployment/web": "planned", "Secret/s": "planned" },
  ],
  [
    "what is kept needs again",
    [live(deployment("web", OLD, templateMounts("s"))), live(secret("s", OLD)), live(configMap("c", KEEP), web)],
    {},
    { "Deployment/web": "holds-kept", "Secret/s": "in-use" },
  ],
  [
    "in-use can be lifted",
    [live(secret("s", OLD)), live(pod("p", {}, mounts("s")))],
    { include: ["in-use"] },
    { "Secret/s": "planned" },
  ],
  [
    "a finished pod needs nothing under select",
    [live(secret("s", OLD)), live(pod("p", {}, { ...mounts("s"), status: { phase: "Failed" } }))],
    {},
    { "Secret/s": "planned" },
  ],
  [
    "but does under unused",
    [live(secret("s", OLD)), live(pod("p", {}, { ...mounts("s"), status: { phase: "Failed" } }))],
    { rule: "unused" },
    { "Secret/s": "in-use" },
  ],
  [
    "an own TTL passes in-use",
    [live(secret("s", OLD, annotated({ "kubesweep.dev/ttl": "1h" }))), live(pod("p", {}, mounts("s")))],
    { rule: "expired" },
    { "Secret/s": "planned" },
  ],
  [
    "a default TTL does not",
    [live(secret("s", OLD)), live(pod("p", {}, mounts("s")))],
    { rule: "expired", defaultTtl: "1h" },
    { "Secret/s": "in-use" },
  ],
  [
    "serving keeps nothing alive",
    [
      web,
      live(
        builder("autoscaling/v2", "HorizontalPodAutoscaler")(
          "h",
          {},
          { spec: { scaleTargetRef: { kind: "Deployment", name: "web" } } },
        ),
      ),
    ],
    {},
    { "Deployment/web": "planned" },
  ],
  ["a claim keeps its owner", [db, boundClaim(db)], {}, { "StatefulSet/db": "holds-kept" }],
  [
    "until volumes are included",
    [db, boundClaim(db), volume("Delete")],
    { include: ["volumes"] },
    { "StatefulSet/db": "planned", "PersistentVolumeClaim/data": "cascaded", "PersistentVolume/disk": "cascaded" },
  ],
  [
    "a finished run's claim goes freely",
    [finished, boundClaim(finished), volume("Retain")],
    {},
    { "Job/done": "planned", "PersistentVolumeClaim/data": "cascaded" },
  ],
  [
    "a Service takes its Endpoints",
    [live(service("web", OLD)), live(builder("v1", "Endpoints")("web", OLD))],
    {},
    { "Service/web": "planned", "Endpoints/web": "cascaded" },
  ],
  [
    "a Namespace takes its claims, whoever owns them",
    [shop, other, boundClaim(other)],
    NAMESPACES,
    { "Namespace/shop": "planned", "ConfigMap/other": "cascaded", "PersistentVolumeClaim/data": "cascaded" },
  ],
  [
    "a webhook that fails closed keeps a Namespace",
    [shop, live(service("hook")), webhook("Fail")],
    NAMESPACES,
    { "Namespace/shop": "holds-kept" },
  ],
  [
    "one that fails open does not",
    [shop, live(service("hook")), webhook("Ignore")],
    NAMESPACES,
    { "Namespace/shop": "planned", "Service/hook": "cascaded" },
  ],
  [
    "contents lifts another tool's marker",
    [shop, live(secret("s", {}, annotated({ "helm.sh/resource-policy": "keep" })))],
    { ...NAMESPACES, include: ["contents"] },
    { "Namespace/shop": "planned", "Secret/s": "cascaded" },
  ],
  [
    "and never ours",
    [shop, live(secret("s", KEEP))],
    { ...NAMESPACES, include: ["contents"] },
    { "Namespace/shop": "holds-kept" },
  ],
])("%s", async ([, objects, spec, fates]) => {
  expect((await planOver(objects, spec)).fates).toEqual(fates);
});

test("prune keeps what a wanted object owns, at any depth", async () => {
  const objects = [
    other,
    live(configMap("middle"), other),
    live(secret("leaf", OLD), middle),
    live(secret("dead", OLD)),
  ];
  const wanted = [{ group: "", kind: "ConfigMap", name: "other" }];
  expect((await planOver(objects, { rule: "prune", wanted })).fates).toEqual({
    "Secret/leaf": "controlled",
    "Secret/dead": "planned",
  });
});

test.for([
  ["True", "planned"],
  ["Unknown", "holds-kept"],
])("a custom run that owns a claim, with Succeeded=%s, is %s", async ([status, fate]) => {
  const run = live(
    builder("example.com/v1", "Run")("r", OLD, { status: { conditions: [{ type: "Succeeded", status }] } }),
  );
  expect((await planOver([run, boundClaim(run)])).fates["Run/r"]).toBe(fate);
});

test("a row says what its delete takes and destroys", async () => {
  const set = live(replicaSet("web-1"), web);
  const plan = await planOver(
    [web, set, live(pod("a"), set), live(pod("b"), set), db, boundClaim(db), volume("Delete")],
    { include: ["volumes"] },
  );
  expect(plan.of("Deployment/web").consequences).toBe("takes 1 ReplicaSet, 2 Pods");
  expect(plan.of("StatefulSet/db").consequences).toBe(
    "takes 1 PersistentVolumeClaim, 1 PersistentVolume, and destroys 1 volume (8 GiB)",
  );
  expect(plan.of("Pod/a").with).toMatchObject({ kind: "Deployment", name: "web" });
});

test("a tenant's plan names nothing outside its namespace", async () => {
  const objects = [live(service("hook", OLD)), webhook("Fail"), finished, boundClaim(finished), volume("Delete")];
  const plan = await planOver(objects, {}, { visibleIn: "shop" });
  expect(plan.fates).toEqual({
    "Service/hook": "in-use",
    "Job/done": "planned",
    "PersistentVolumeClaim/data": "cascaded",
  });
  expect(JSON.stringify(plan.entries.map(({ message, consequences }) => [message, consequences]))).not.toMatch(
    /Webhook|disk/,
  );
});

test("an object goes after the planned objects that need it", async () => {
  const { entries } = await planOver([
    live(service("db", OLD)),
    live(statefulSet("db", OLD, { spec: { serviceName: "db" } })),
  ]);
  expect(nextWave(entries).map(({ uid }) => uid)).toEqual(["StatefulSet/db"]);
});

describe("in mid-sweep", () => {
  const user = live(deployment("web", OLD, templateMounts("s")));
  const child = live(replicaSet("web-1", {}, templateMounts("s")), user);
  const objects = [user, child, live(secret("s", OLD))];
  const after = async (outcome) =>
    (await planOver(objects)).entries.map((entry) => (entry.uid === "Deployment/web" ? { ...entry, outcome } : entry));

  test("a failed delete takes back its cascade, and keeps what it needs", async () => {
    expect((await planOver(objects, {}, { before: await after("failed") })).fates).toEqual({
      "Deployment/web": "failed",
      "Secret/s": "in-use",
    });
  });

  test("what a finalizer holds still needs things", async () => {
    const held = {
      ...user,
      metadata: { ...user.metadata, deletionTimestamp: "2027-01-01T00:00:00Z", finalizers: ["example.com/hold"] },
    };
    const before = await after("deleted");
    expect((await planOver([held, ...objects.slice(1)], {}, { before })).fates["Secret/s"]).toBe("in-use");
    expect((await planOver(objects.slice(1), {}, { before })).fates).toEqual({
      "Deployment/web": "deleted",
      "ReplicaSet/web-1": "cascaded",
      "Secret/s": "planned",
    });
  });

  test("a run that ends early reports only the cascades that happened", async () => {
    expect(retractCascades(await after("planned")).dropped).toEqual(["ReplicaSet/web-1"]);
    expect(retractCascades(await after("deleted")).dropped).toEqual([]);
  });
});

test.for([
  ["Pod", "unavailable", "select", "holds-kept"],
  ["Pod", "forbidden", "select", "planned"],
  ["Pod", "forbidden", "unused", "in-use"],
  ["PodTemplate", "forbidden", "unused", "planned"],
  ["ResourceQuota", "unavailable", "unused", "planned"],
])("when the list of %s is %s, %s leaves a Secret %s", async ([kind, reason, rule, fate]) => {
  const unread = [{ gap: { group: "", kind, reason, message: "no" }, namespace: "shop" }];
  const plan = await planOver([live(secret("s", OLD))], { rule }, { unread });
  expect(plan.fates).toEqual({ "Secret/s": fate });
  expect([plan.gaps.length, plan.notes.length]).toEqual(fate === "planned" ? [0, 1] : [1, 0]);
});

test.for([
  [0, 1, {}, "nothing-live"],
  [0, 1, { allowEmpty: true }, undefined],
  [1, 3, {}, undefined],
  [1, 4, {}, undefined],
  [1, 5, {}, "max-share"],
  [1, 5, { maxShare: 90 }, undefined],
  [4, 4, { maxShare: 40 }, "max-share"],
  [10, 11, {}, "max-share"],
  [11, 11, {}, undefined],
  [0, 0, {}, undefined],
])(
  "prune with %d wanted objects live, %d leftovers and %j stops for %s",
  async ([wantedLive, leftovers, spec, reason]) => {
    const named = (prefix, length) => Array.from({ length }, (_, index) => live(configMap(`${prefix}-${index}`, OLD)));
    const wanted = named("wanted", 11).map(({ metadata: { name } }) => ({ group: "", kind: "ConfigMap", name }));
    const plan = await planOver([...named("wanted", wantedLive), ...named("old", leftovers)], {
      rule: "prune",
      wanted,
      ...spec,
    });
    expect([plan.planned, plan.limit?.reason]).toEqual([leftovers, reason]);
  },
);
