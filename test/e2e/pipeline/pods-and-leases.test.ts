import { expect } from "vitest";
import { builder, crd, lease, node, ownerReference, pod } from "../../support/objects.ts";
import { onBothRunners, test } from "../../support/runners.ts";
import type { Cluster, Namespace } from "../../testbed/cluster.ts";
import { until } from "../../testbed/poll.ts";

const failed = (reason?: string, more = {}) => ({ status: { phase: "Failed", reason, ...more } });
const on = (nodeName: string) => ({ spec: { nodeName, terminationGracePeriodSeconds: 1 } });

/** Owners that no controller manages, so that only kubesweep touches their pods. */
async function controllerOfKind(cluster: Cluster, namespace: Namespace, kind: string) {
  await cluster.applyCrd(crd("owners.example.com", kind));
  const owner = await namespace.create(builder("owners.example.com/v1", kind)("owner"));
  return { metadata: { ownerReferences: [ownerReference(owner, { controller: true })] } };
}

/** With no kubelet, a pod on a node stays terminating. */
async function makeStuck(namespace: Namespace, ...names: string[]) {
  for (const name of names) await namespace.delete("Pod", name);
  const { deletionTimestamp } = (await namespace.get("Pod", names.at(-1))).metadata;
  await until("the grace period to end", () => Date.now() > Date.parse(deletionTimestamp));
}

onBothRunners((test) => {
  test("takes dead pods and forces stuck ones, except a StatefulSet's whose Node exists", async ({
    runner,
    cluster,
    namespace,
    proxy,
  }) => {
    const [ofSet, ofJob, ofReplicas] = await Promise.all(
      ["StatefulSet", "Job", "ReplicaSet"].map((kind) => controllerOfKind(cluster, namespace, kind)),
    );
    await cluster.create(node(namespace.name));
    const running = { status: { phase: "Running" } };
    await namespace.createMany([
      pod("evicted", {}, failed("Evicted")),
      pod("out-of-cpu", {}, failed("OutOfcpu")),
      pod("shut-down", {}, failed("NodeShutdown")),
      pod("disrupted", {}, failed(undefined, { conditions: [{ type: "DisruptionTarget", status: "True" }] })),
      pod("replica", {}, { ...ofReplicas, ...failed() }),
      pod("job-failed", {}, { ...ofJob, ...failed() }),
      pod("succeeded", {}, { status: { phase: "Succeeded" } }),
      pod("running", {}, { status: { phase: "Running", reason: "Evicted" } }),
      pod("pending"),
      pod("evicted-and-stuck", {}, { ...on("gone"), ...running }),
      pod("set-with-node", {}, { ...ofSet, ...on(namespace.name), ...running }),
      pod("set-without-node", {}, { ...ofSet, ...on("gone"), ...running }),
    ]);
    await makeStuck(namespace, "evicted-and-stuck", "set-with-node", "set-without-node");
    await namespace.patchStatus("Pod", "evicted-and-stuck", failed("Evicted").status);

    const { code, outcomes, report } = await runner.sweep(["pods", "--stuck-for", "0s", "--yes"]);

    expect([code, outcomes["Pod/set-with-node"], report.backedUp]).toEqual([0, "kept: stateful", false]);
    expect(await namespace.names("Pod")).toEqual(["job-failed", "pending", "running", "set-with-node", "succeeded"]);
    const forced = proxy.requests(({ method, body }) => method === "DELETE" && body.gracePeriodSeconds === 0);
    expect(forced.map(({ path }) => path.split("/").at(-1)).sort()).toEqual(["evicted-and-stuck", "set-without-node"]);
    const withBodies = proxy
      .requests({ method: "GET", path: "/pods" })
      .filter(({ headers }) => !headers.accept.includes("PartialObjectMetadata"));
    expect(withBodies.map(({ query }) => query.fieldSelector)).toEqual(["status.phase!=Running"]);

    expect((await runner.sweep(["pods", "--stuck-for", "0s", "--include", "stateful", "--yes"])).outcomes).toEqual({
      "Pod/set-with-node": "deleted",
    });
  });

  test("takes only the node Lease that is ownerless, silent and without its Node", async ({
    runner,
    cluster,
    namespace,
  }) => {
    const leases = cluster.in("kube-node-lease");
    const labels = { suite: namespace.name };
    const name = (role: string) => `${namespace.name}-${role}`;
    const renewed = (time: string, more = {}) => ({ spec: { renewTime: time.replace("Z", "000Z") }, ...more });
    const longAgo = "2001-01-01T00:00:00.000Z";
    const owner = await cluster.create(node(name("with-node")));
    await leases.createMany([
      lease(name("owned"), labels, renewed(longAgo, { metadata: { ownerReferences: [ownerReference(owner)] } })),
      lease(name("with-node"), labels, renewed(longAgo)),
      lease(name("orphaned"), labels, renewed(longAgo)),
      lease(name("renewed"), labels, renewed(new Date().toISOString())),
    ]);
    await namespace.create(lease("leader", labels, renewed(longAgo)));

    const { outcomes } = await runner.sweep(["leases", "-A", "-l", `suite=${namespace.name}`, "--yes"]);

    expect(outcomes).toEqual({ [`Lease/${name("orphaned")}`]: "deleted" });
    expect(await cluster.names("Lease", `suite=${namespace.name}`)).toEqual([
      "leader",
      name("owned"),
      name("renewed"),
      name("with-node"),
    ]);
  });
});

test("waits five minutes for a terminating pod, forces it once, and leaves its finalizer", async ({
  runner,
  namespace,
  proxy,
}) => {
  await namespace.create(pod("held", {}, { ...on("gone"), metadata: { finalizers: ["example.com/hold"] } }));
  await makeStuck(namespace, "held");
  const force = () => runner.sweep(["pods", "--stuck-for", "0s", "--yes"]);

  expect((await runner.sweep(["pods", "--yes"])).outcomes).toEqual({});
  expect((await force()).outcomes).toEqual({ "Pod/held": "deleted" });
  expect((await force()).report.objects).toMatchObject([
    { reason: "terminating", message: expect.stringContaining("example.com/hold") },
  ]);

  expect(proxy.requests({ method: "DELETE" })).toHaveLength(1);
  expect((await namespace.get("Pod", "held")).metadata.finalizers).toEqual(["example.com/hold"]);
  await namespace.patch("Pod", "held", { metadata: { finalizers: null } });
});

test("counts a pod's age from when it finished", async ({ runner, namespace, proxy }) => {
  const finished = (finishedAt: string) =>
    failed("Evicted", {
      containerStatuses: [
        {
          name: "main",
          image: "app:1",
          imageID: "",
          ready: false,
          restartCount: 0,
          state: { terminated: { exitCode: 1, finishedAt } },
        },
      ],
    });
  await namespace.createMany([
    pod("long-dead", {}, finished("2001-01-02T00:00:00Z")),
    pod("just-died", {}, finished(new Date().toISOString())),
  ]);
  proxy.intercept({ method: "GET", path: "/pods" }, ({ rewrite }) =>
    rewrite(({ items }) => {
      for (const { metadata } of items ?? []) metadata.creationTimestamp = "2001-01-01T00:00:00Z";
    }),
  );

  expect((await runner.sweep(["pods", "--older-than", "1h", "--yes"])).outcomes).toEqual({
    "Pod/long-dead": "deleted",
  });
});
