import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "vitest";
import { conditionalTtl, eventReasons, readyOf, statusOf, target } from "../../support/custom-resources.ts";
import { configMap } from "../../support/objects.ts";
import { test } from "../../support/watching.ts";
import { reservePort } from "../../testbed/ports.ts";
import { program } from "../../testbed/programs.ts";

const KIND = "ConditionalTTL";
const SHOP = { app: "shop" };
const FINALIZERS = ["target", "release", "cloud-event"].map((step) => `cleaner.vtex.io/${step}-finalizer`);
const selected = target("maps", { kind: "configmap", labelSelector: { matchLabels: SHOP } });

test("goes through every reason, then deletes its targets, uninstalls its release and tells its sink", async ({
  cluster,
  namespace,
  home,
  sink,
  helm,
  installRelease,
  startService,
}) => {
  const bin = join(home, "bin");
  const notes = join(home, "helm-call");
  await mkdir(bin);
  const noting = `#!/bin/sh\n{ echo "$KUBECONFIG"; echo "$@"; env; } > ${notes}\nexec ${await program("helm")} "$@"\n`;
  await writeFile(join(bin, "helm"), noting, { mode: 0o755 });
  await installRelease("release");
  await namespace.createMany([
    configMap("a", SHOP),
    configMap("marked", { ...SHOP, "kubesweep.dev/keep": "true" }),
    configMap("live"),
  ]);
  const { metadata } = await namespace.create(
    conditionalTtl("shop", {
      ttl: "1h",
      retry: { period: "1s" },
      helm: { release: "release", delete: true },
      cloudEventSink: `http://127.0.0.1:${await reservePort()}`,
      targets: [
        selected,
        target("gate", { name: "gate" }, { delete: false }),
        target("absent", { name: "absent" }, { includeWhenEvaluating: false }),
      ],
      conditions: ["nothing.here"],
    }),
  );
  await startService(["serve", "--allow-sink", sink.origin], { env: { PATH: `${bin}:${process.env.PATH}` } });
  const reaches = async (status: string, reason: string, spec = {}) => {
    const { generation } = (await namespace.patch(KIND, "shop", { spec })).metadata;
    await expect
      .poll(() => readyOf(namespace, KIND, "shop"))
      .toMatchObject({ status, reason, observedGeneration: generation });
  };

  await reaches("False", "ConditionCompileError");
  await reaches("Unknown", "NotExpired", { conditions: ["gate.data.key"] });
  await reaches("False", "SinkNotAllowed", { ttl: "1s" });
  await reaches("False", "TargetResolveError", { cloudEventSink: `${sink.origin}/preview` });
  await namespace.create(configMap("gate"));
  await reaches("False", "ConditionResultNotBoolean");
  await reaches("False", "ConditionEvaluationError", {
    conditions: ["maps.items.size() == 2", "gate.data.open == 'yes'"],
  });
  await namespace.patch("ConfigMap", "gate", { data: { open: "no" } });
  await reaches("True", "WaitingForConditions");
  expect((await namespace.get(KIND, "shop")).metadata.finalizers).toBeUndefined();
  expect(await namespace.names("ConfigMap")).toEqual(["a", "gate", "live", "marked", "release"]);

  sink.answer = 307;
  await namespace.patch("ConfigMap", "gate", { data: { open: "yes" } });
  await expect.poll(() => eventReasons(namespace, "shop")).toContain("EventDeliveryFailed");
  const { evaluationTime, conditions } = await statusOf(namespace, KIND, "shop");
  expect(conditions).toMatchObject([{ status: "True", reason: "Terminating" }]);
  sink.answer = 202;
  await expect.poll(() => namespace.names(KIND)).toEqual([]);

  expect(await namespace.names("ConfigMap")).toEqual(["gate", "live", "marked", "release-hook"]);
  expect((await helm(["list", "--short"])).stdout.trim()).toBe("");
  expect(await eventReasons(namespace, "shop")).toEqual(
    expect.arrayContaining(["TargetDeleted", "TargetKept", "HelmReleaseUninstalled", "EventDelivered"]),
  );
  expect(sink.received.length).toBeGreaterThan(1);
  for (const event of sink.received) {
    expect(event).toMatchObject({
      path: "/preview",
      headers: {
        "ce-specversion": "1.0",
        "ce-id": metadata.uid,
        "ce-type": "conditionalTTL.deleted",
        "ce-source": "cleaner.vtex.io/finalizer",
        "ce-time": evaluationTime,
      },
      body: {
        name: "shop",
        namespace: namespace.name,
        targets: [{ name: "maps" }, { state: { data: { open: "yes" } } }, { name: "absent" }],
      },
    });
  }

  const call = await readFile(notes, "utf8");
  const [kubeconfig, args] = call.split("\n");
  expect(args).toBe(`uninstall --namespace=${namespace.name} -- release`);
  expect(call).not.toMatch(new RegExp(`${cluster.token}|KUBESWEEP_`));
  expect(existsSync(kubeconfig)).toBe(false);
});

test("one deleted by hand touches nothing, and an object that matches late stays", async ({
  namespace,
  proxy,
  sink,
  startService,
}) => {
  const spec = { ttl: "1h", cloudEventSink: sink.origin, targets: [selected] };
  await namespace.createMany([configMap("first", SHOP), configMap("replaced", SHOP)]);
  await namespace.createMany([
    conditionalTtl("plain", spec),
    conditionalTtl("pasted", spec, { finalizers: FINALIZERS }),
  ]);
  await startService(["serve", "--allow-sink", sink.origin], { kubeconfig: proxy.kubeconfig() });
  for (const name of ["plain", "pasted"]) {
    await expect.poll(() => readyOf(namespace, KIND, name)).toMatchObject({ reason: "NotExpired" });
    await namespace.delete(KIND, name);
  }
  await expect.poll(() => namespace.names(KIND)).toEqual([]);
  expect(await namespace.names("ConfigMap")).toEqual(["first", "replaced"]);
  expect(sink.received).toEqual([]);

  const arriveLate = () =>
    Promise.all([namespace.create(configMap("late", SHOP)), namespace.recreate("ConfigMap", "replaced")]);
  proxy.intercept({ method: "DELETE", path: "/conditionalttls/due" }, arriveLate, { times: 1 });
  await namespace.create(
    conditionalTtl("due", { ...spec, ttl: "1s", helm: { release: "never-installed", delete: true } }),
  );
  await expect.poll(() => namespace.names(KIND)).toEqual([]);
  expect(await namespace.names("ConfigMap")).toEqual(["late", "replaced"]);
});

test("one that can't be acted on says why, deletes nothing and stops no other", async ({ namespace, startService }) => {
  const due = (reference) => ({ ttl: "0s", targets: [target("it", reference)] });
  const expected = {
    "no-spec": [undefined, "InvalidSpec"],
    "negative-ttl": [{ ...due({ name: "live" }), ttl: "-1h" }, "InvalidSpec"],
    "same-names": [{ ttl: "0s", targets: [target("live"), target("live")] }, "InvalidSpec"],
    "no-kind": [due({ name: "live", kind: undefined }), "InvalidSpec"],
    "odd-version": [due({ name: "live", apiVersion: "v1?" }), "InvalidSpec"],
    "empty-selector": [due({ labelSelector: {} }), "TargetResolveError"],
    "odd-operator": [
      due({ labelSelector: { matchExpressions: [{ key: "a", operator: "Near" }] } }),
      "TargetResolveError",
    ],
    "no-name": [due({}), "TargetResolveError"],
    "cluster-scoped": [due({ kind: "Namespace", name: namespace.name }), "TargetResolveError"],
    "unknown-kind": [due({ kind: "Nothing", name: "live" }), "TargetResolveError"],
    "unserved-version": [due({ apiVersion: "v9", name: "live" }), "TargetResolveError"],
    marked: [due({ name: "live" }), "Kept", { labels: { "kubesweep.dev/keep": "true" } }],
    century: [{ ...due({ name: "live" }), ttl: "5200w" }, "NotExpired"],
  };
  await namespace.createMany([configMap("live"), configMap("old")]);
  await namespace.createMany(
    Object.entries(expected).map(([name, [spec, , metadata]]) => conditionalTtl(name, spec, metadata)),
  );
  await namespace.create(conditionalTtl("works", due({ name: "old" })));
  const service = await startService(["serve"]);

  const reasons = async () =>
    Object.fromEntries(
      (await namespace.list(KIND)).map(({ metadata, status }) => [metadata.name, status?.conditions[0].reason]),
    );
  await expect
    .poll(reasons)
    .toEqual(Object.fromEntries(Object.entries(expected).map(([name, [, reason]]) => [name, reason])));
  await expect.poll(() => namespace.names("ConfigMap")).toEqual(["live"]);

  const { stdout } = await service.kubesweep(["explain", "cm/live", "-n", namespace.name]);
  expect(stdout).toContain("century");
  expect(stdout).not.toContain("same-names");
});

test("--report-only and a pause hold it before its first step", async ({ namespace, startService }) => {
  await namespace.createMany([
    configMap("old"),
    conditionalTtl("due", { ttl: "0s", retry: { period: "1s" }, targets: [target("old")] }),
  ]);
  const waitsAs = async (reason: string) => {
    await expect.poll(() => readyOf(namespace, KIND, "due")).toMatchObject({ status: "True", reason });
    const { metadata, status } = await namespace.get(KIND, "due");
    expect([metadata.finalizers, status.evaluationTime]).toEqual([undefined, undefined]);
    expect(await namespace.names("ConfigMap")).toContain("old");
  };
  const reporting = await startService(["serve", "--report-only"]);
  await waitsAs("ReportOnly");
  expect((await reporting.kubesweep(["pause"])).code).toBe(0);
  await reporting.process.kill("SIGTERM");

  const service = await startService(["serve"]);
  await waitsAs("Paused");
  await service.kubesweep(["resume"]);
  await expect.poll(() => namespace.names(KIND)).toEqual([]);
  expect(await namespace.names("ConfigMap")).not.toContain("old");
});
