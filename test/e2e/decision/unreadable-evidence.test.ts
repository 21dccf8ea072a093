import { expect } from "vitest";
import { ofRelease } from "../../support/decision/charts.ts";
import { defineKind } from "../../support/decision/custom-kinds.ts";
import { expectFates, naming, untilClaimIsOwned } from "../../support/decision/fates.ts";
import { annotatedWith, OLD, PRUNE, SELECT, withOwnedClaim } from "../../support/decision/objects.ts";
import { configMap, deployment } from "../../support/objects.ts";
import { manifest, test } from "../../support/runners.ts";
import type { FaultProxy } from "../../testbed/fault-proxy.ts";

const KEPT = expect.stringMatching(/^kept/);

const failLists = (proxy: FaultProxy, plural: string, status: number) =>
  proxy.intercept({ method: "GET", path: `/${plural}` }, ({ respond }) => respond(status));

test("a failed read of pods keeps what they could need and is a gap, but an empty plan reads none", async ({
  runner,
  namespace,
  proxy,
}) => {
  const failing = failLists(proxy, "pods", 500);
  const select = [...SELECT, "--kinds", "cm"];
  expect([(await runner.sweep(select)).code, failing.hits]).toEqual([0, 0]);
  await namespace.create(configMap("old", OLD));

  const { code, report, outcomes } = await runner.sweep(select);

  await expectFates(namespace, { live: ["ConfigMap/old"] });
  expect([code, outcomes]).toEqual([4, { "ConfigMap/old": KEPT }]);
  expect(report.gaps).toMatchObject([{ kind: "Pod", reason: "unavailable" }]);

  failing.remove();
  expect(await runner.sweep(select)).toMatchObject({ code: 0, outcomes: { "ConfigMap/old": "deleted" } });
});

test("a broken API group or custom kind outside the scope is a note, and select goes on", async ({
  runner,
  cluster,
  namespace,
  proxy,
}) => {
  await defineKind(cluster, "Gadget");
  const broken = `${namespace.name}.example.com`;
  await cluster.breakApiGroup(broken);
  failLists(proxy, "gadgets", 500);
  await namespace.create(configMap("old", OLD));

  const { code, report } = await runner.sweep([...SELECT, "--kinds", "cm"]);

  await expectFates(namespace, { gone: ["ConfigMap/old"] });
  expect([code, report.gaps]).toEqual([0, []]);
  expect(report.notes.join("\n")).toEqual(naming("Gadget", broken));
});

test("under a narrow Role select goes on with a note, but keeps a StatefulSet whose claims it can't see", async ({
  startRunner,
  cluster,
  namespace,
}) => {
  const { token } = await cluster.identity(
    [{ verbs: ["get", "list", "delete"], apiGroups: ["apps"], resources: ["deployments", "statefulsets"] }],
    namespace.name,
  );
  await namespace.createMany([withOwnedClaim("ledger", OLD), deployment("web", OLD)]);
  await untilClaimIsOwned(namespace, "ledger");
  const runner = await startRunner({ contexts: { token } });

  const ofDeployments = await runner.sweep([...SELECT, "--kinds", "deploy"]);
  const ofSets = await runner.sweep([...SELECT, "--kinds", "sts"]);

  await expectFates(namespace, {
    live: ["StatefulSet/ledger", "PersistentVolumeClaim/data-ledger-0"],
    gone: ["Deployment/web"],
  });
  expect(ofDeployments).toMatchObject({ code: 0, report: { gaps: [] } });
  expect(ofDeployments.report.notes).not.toEqual([]);
  expect(ofSets).toMatchObject({ code: 4, outcomes: { "StatefulSet/ledger": KEPT } });
  expect(ofSets.report.gaps).toMatchObject([{ kind: "PersistentVolumeClaim", reason: "forbidden" }]);
});

test("prune keeps what Helm annotated when it may not read the release's record", async ({
  runner,
  namespace,
  proxy,
}) => {
  const ofShop = annotatedWith(ofRelease("shop", namespace.name));
  await namespace.createMany([deployment("wanted", OLD, ofShop), deployment("annotated", OLD, ofShop)]);
  const refusing = proxy.intercept({ method: "GET", path: /\/secrets(\/|$)/ }, ({ respond }) => respond(403));
  const prune = () => runner.sweep([...PRUNE, "--kinds", "deploy"], manifest(deployment("wanted")));

  const { code, report, outcomes } = await prune();

  await expectFates(namespace, { live: ["Deployment/annotated"] });
  expect([code, outcomes]).toEqual([4, { "Deployment/annotated": KEPT }]);
  expect(report.gaps).toContainEqual(expect.objectContaining({ kind: "Secret", reason: "forbidden" }));

  refusing.remove();
  expect(await prune()).toMatchObject({ code: 0, outcomes: { "Deployment/annotated": "deleted" } });
});

test("prune keeps its candidates when a read of deployers fails", async ({ runner, cluster, namespace, proxy }) => {
  await defineKind(cluster, "Kustomization", { group: "kustomize.toolkit.fluxcd.io" });
  await namespace.createMany([deployment("wanted", OLD), deployment("dropped", OLD)]);
  const failing = failLists(proxy, "kustomizations", 500);
  const prune = () => runner.sweep([...PRUNE, "--kinds", "deploy"], manifest(deployment("wanted")));

  const { code, report } = await prune();

  await expectFates(namespace, { live: ["Deployment/dropped"] });
  expect([code, report.gaps]).toMatchObject([4, [{ kind: "Kustomization", reason: "unavailable" }]]);

  failing.remove();
  expect(await prune()).toMatchObject({ code: 0, outcomes: { "Deployment/dropped": "deleted" } });
});
