import { once } from "node:events";
import { mkdir, readFile, symlink, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { conditionalTtlCrd } from "@kubesweep/conditional-ttl";
import { policyCrds } from "@kubesweep/policy";
import { expect, inject } from "vitest";
import { builder, configMap, crd, deployment, ownerReference, pod } from "../support/objects.ts";
import { test as base } from "../support/services.ts";
import { startCluster } from "../testbed/cluster.ts";
import { reservePort } from "../testbed/ports.ts";
import { program } from "../testbed/programs.ts";

const page = await readFile("docs/recipes.md", "utf8");

/** The code blocks under a heading of the page. */
function recipe(heading: string): string[] {
  const section = page.split(/^## /m).find((text) => text.startsWith(`${heading}\n`));
  return [...section.matchAll(/^```\w+\n(.*?)^```/gms)].map(([, code]) => code);
}

const test = base.extend({
  // The recipes use fixed names and whole clusters, so each has a cluster of its own.
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern
  cluster: async ({}, use) => {
    const cluster = await startCluster({ controllers: true });
    await Promise.all([...policyCrds(), conditionalTtlCrd()].map(cluster.applyCrd));
    await use(cluster);
    await cluster.stop();
  },
  /** Starts a block in a shell that has the three programs. */
  shell: async ({ spawn, home }, use) => {
    await symlink(join(inject("dist"), "kubesweep.js"), join(home, "kubesweep"));
    const PATH = [home, dirname(await program("kubectl")), dirname(await program("helm")), process.env.PATH].join(":");
    await use((code: string, env = {}) => spawn("sh", ["-ec", code], { env: { PATH, ...env }, input: "" }));
  },
  sh: ({ shell }, use) =>
    use(async (code: string) => {
      const outcome = await shell(code).exited;
      expect(outcome).toMatchObject({ code: 0 });
      return outcome.stdout;
    }),
});

const evicted = (name: string) => pod(name, {}, { status: { phase: "Failed", reason: "Evicted" } });

test("every recipe has a test here", async () => {
  const source = await readFile(import.meta.filename, "utf8");
  const headings = [...page.matchAll(/^## (.*)/gm)].map(([, heading]) => heading);
  expect(headings.filter((heading) => !source.includes(`recipe("${heading}")`))).toEqual([]);
});

test("pruning in CI takes what the chart dropped", async ({ sh, cluster, home }) => {
  const [deploy] = recipe("Prune in CI");
  const shop = await cluster.createNamespace({ name: "shop" });
  await shop.create(configMap("not-ours"));
  await mkdir(join(home, "chart/templates"), { recursive: true });
  await writeFile(join(home, "chart/Chart.yaml"), "{apiVersion: v2, name: shop, version: 1.0.0}");

  for (const name of ["cart-v1", "cart-v2"]) {
    await writeFile(
      join(home, "chart/templates/config.yaml"),
      JSON.stringify(configMap(name, { "app.kubernetes.io/instance": "{{ .Release.Name }}" })),
    );
    await sh(deploy);
    expect(await shop.names("ConfigMap")).toEqual([name, "not-ours"]);
  }
});

test("previews expire by their own TTL, and others stay", async ({ sh, cluster, startService }) => {
  const [policy, adjust] = recipe("Expire previews");
  for (const name of ["preview-481", "preview-502", "preview-517"]) await cluster.createNamespace({ name });
  await cluster.createNamespace({ name: "shop", annotations: { "kubesweep.dev/ttl": "0s" } });
  await startService(["serve"]);

  await sh(policy);
  await sh(adjust);

  // How long Kubernetes then takes to empty it is no part of the recipe.
  const isActive = async (name: string) => (await cluster.get("Namespace", name))?.status.phase === "Active";
  await expect.poll(() => isActive("preview-502")).toBe(false);
  expect(await Promise.all(["preview-481", "preview-517", "shop"].map(isActive))).toEqual([true, true, true]);
});

test("an operator cleans up by generation and by owner", async ({ spawn, cluster, home }) => {
  const [script] = recipe("Clean up after an operator");
  const shop = await cluster.createNamespace({ name: "shop" });
  await cluster.applyCrd(crd("example.com", "Shop"));
  const owned = {
    metadata: {
      ownerReferences: [
        ownerReference(await shop.create(builder("example.com/v1", "Shop")("main")), { controller: true }),
      ],
    },
  };
  await shop.createMany([
    ...["6", "7"].map((generation) => configMap(`generation-${generation}`, { app: "shop", generation })),
    ...["cart", "wishlist"].map((name) => configMap(name, {}, owned)),
  ]);
  await writeFile(
    join(home, "operator.mjs"),
    script.replace('"kubesweep"', JSON.stringify(join(inject("dist"), "library.js"))),
  );

  expect(await spawn(process.execPath, ["operator.mjs"]).exited).toMatchObject({ code: 0 });
  expect(await shop.names("ConfigMap")).toEqual(["cart", "generation-7"]);
});

test("two clusters are swept, and the workload cluster everywhere for a teardown", async ({
  sh,
  cluster,
  startService,
  onTestFinished,
}) => {
  const [policies, widen] = recipe("A management cluster and its workload cluster");
  const workload = await startCluster();
  onTestFinished(workload.stop);
  const controlPlane = await cluster.createNamespace({ name: "workload-control-plane" });
  const places = [controlPlane, cluster.in("default"), workload.in("kube-system"), workload.in("default")];
  for (const place of places) await place.createMany([evicted("dead"), pod("live")]);
  const pods = () => Promise.all(places.map(async (place) => (await place.names("Pod")).join()));
  const kubeconfig = cluster.kubeconfig([
    { name: "management" },
    { name: "workload", server: workload.url, ca: workload.ca, token: workload.token },
  ]);
  await startService(["serve"], { kubeconfig });

  await sh(policies);
  await expect.poll(pods).toEqual(["live", "dead,live", "live", "dead,live"]);

  await sh(widen);
  await expect.poll(pods).toEqual(["live", "dead,live", "live", "live"]);
});

test("kube-janitor's annotations and rules carry over", async ({ sh, cluster, namespace, startService }) => {
  const [look, policies] = recipe("Move from kube-janitor");
  const annotated = (annotations: object) => ({ metadata: { annotations } });
  await namespace.createMany([
    configMap("expired", {}, annotated({ "janitor/expires": "2020-01-01T00:00:00Z" })),
    configMap("forever", {}, annotated({ "janitor/ttl": "forever" })),
    deployment("pr-7", {}, { spec: { replicas: 0 } }),
  ]);
  const service = await startService(["serve"]);

  expect(await sh(look)).toMatch(/ConfigMap\/expired +\w+ +delete/);
  await sh(policies);

  await expect.poll(() => namespace.names("ConfigMap")).toEqual(["forever"]);
  expect((await service.kubesweep(["explain", "deploy/pr-7", "-n", namespace.name])).stdout).toMatch(
    /janitor-pull-requests deletes it in [34]d/,
  );
  const reasons = async () =>
    (await cluster.list("ClusterSweepPolicy")).map(({ status }) => status?.conditions[0].reason);
  await expect.poll(reasons).toEqual(["Watching", "Watching"]);
});

test("cleaner-controller's objects only report, until --report-only is dropped", async ({
  sh,
  shell,
  cluster,
  redis,
  onTestFinished,
}) => {
  const [prepare, serve] = recipe("Move from cleaner-controller");
  const events: string[] = [];
  const sink = createServer(({ headers }, response) => response.end(String(events.push(headers["ce-type"]))));
  await once(sink.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => sink.close());
  const SINK_ORIGIN = `http://127.0.0.1:${sink.address().port}`;
  const shop = await cluster.createNamespace({ name: "shop" });
  await shop.createMany([configMap("target"), configMap("live")]);
  const targets = [
    { name: "config", delete: true, reference: { apiVersion: "v1", kind: "ConfigMap", name: "target" } },
  ];
  await shop.create(
    builder("cleaner.vtex.io/v1alpha1", "ConditionalTTL")(
      "old",
      {},
      { spec: { ttl: "1s", targets, cloudEventSink: `${SINK_ORIGIN}/deleted` } },
    ),
  );
  const env = { SINK_ORIGIN, REDIS_URL: redis.url, KUBESWEEP_LISTEN: `127.0.0.1:${await reservePort()}` };

  await sh(prepare);
  const reporting = shell(`exec ${serve}`, env);
  await expect.poll(() => sh("kubectl get cttl -A")).toContain("ReportOnly");
  expect(await shop.names("ConfigMap")).toEqual(["live", "target"]);
  await reporting.kill("SIGTERM");

  shell(`exec ${serve.replace(" --report-only", "")}`, env);
  await expect.poll(() => events).toEqual(["conditionalTTL.deleted"]);
  expect(await shop.names("ConfigMap")).toEqual(["live"]);
});
