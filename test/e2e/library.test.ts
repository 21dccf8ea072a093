import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, inject, vi } from "vitest";
import { homeVariables } from "../support/home.ts";
import { configMap, deployment, ownerReference } from "../support/objects.ts";
import { test as base, TOKEN } from "../support/services.ts";
import type { Json } from "../testbed/api.ts";

const library = () => pathToFileURL(join(inject("dist"), "library.js")).href;

const test = base.extend<{ connect(options: Json): Promise<Json>; optionsFor(where: string): Promise<Json> }>({
  connect: async ({ home }, use) => {
    for (const [name, value] of Object.entries(homeVariables(home))) vi.stubEnv(name, value);
    const clients: Json[] = [];
    await use(async (options) => {
      clients.push((await import(library())).connect(options));
      return clients.at(-1);
    });
    await Promise.all(clients.map((client) => client.close()));
    vi.unstubAllEnvs();
  },
  optionsFor: ({ proxy, startService }, use) =>
    use(async (where) => {
      const kubeconfig = proxy.kubeconfig();
      if (where === "in process") return { kubeconfig, concurrency: 2 };
      const { url, process } = await startService(["serve", "--concurrency", "2"], { kubeconfig });
      // The watcher reviews its own rights as it starts, which a test must not take for a run's request.
      const crdWatches = () => proxy.requests({ path: "/customresourcedefinitions", watch: true });
      await process.until("the watcher to start", () => crdWatches().length > 0);
      return { remote: url, token: TOKEN };
    }),
});

for (const where of ["in process", "remote"]) {
  test(`${where}: an operator cleans up by generation and by owner, and discovers once`, async ({
    namespace,
    proxy,
    connect,
    optionsFor,
  }) => {
    const shop = await namespace.create(deployment("shop", {}, { spec: { replicas: 0 } }));
    const owned = { metadata: { ownerReferences: [ownerReference(shop, { controller: true })] } };
    await namespace.createMany([
      ...["1", "2", "10"].map((generation) => configMap(`gen-${generation}`, { app: "shop", generation })),
      configMap("wanted", {}, owned),
      configMap("dropped", {}, owned),
    ]);
    const sweeper = await connect(await optionsFor(where));
    const scope = { namespaces: [namespace.name], kinds: ["ConfigMap"], action: "delete" };
    const byGeneration = { ...scope, rule: "select", selector: "app=shop,generation<10" };
    const wanted = [{ kind: "ConfigMap", name: "wanted" }];
    const byOwner = { ...scope, rule: "prune", owner: { kind: "Deployment", name: "shop" }, wanted };

    const first = await sweeper.run(byGeneration);
    expect(first).toMatchObject({ state: "done", objects: [{ name: "gen-1" }, { name: "gen-2" }] });
    const mark = proxy.requests().length;
    expect((await sweeper.run(byGeneration)).counts.planned).toBe(0);
    // A service's watcher looks for its CRDs meanwhile, so only in process is every request this call's.
    const asked = proxy
      .requests()
      .slice(mark)
      .map(({ path }) => path);
    if (where === "in process") expect(asked).toEqual([await namespace.path("ConfigMap")]);
    expect(asked.filter((path) => path.includes("selfsubject"))).toEqual([]);

    // What was created in the second of the request may belong to a later reconcile.
    await expect.poll(async () => (await sweeper.run(byOwner)).counts.deleted).toBe(1);
    expect(await namespace.names("ConfigMap")).toEqual(["gen-10", "wanted"]);
    const question = { kind: "cm", name: "gen-1", namespace: namespace.name };
    expect((await sweeper.explain(question)).deletion.runId).toBe(first.id);
    expect((await sweeper.restore(first.id)).counts.restored).toBe(2);
    await expect(sweeper.run({ ...scope, rule: "select", selecter: "a=b" })).rejects.toBeInstanceOf(
      (await import(library())).InputError,
    );
  });

  test(`${where}: progress is reported, and an abort stops the run and reports what went`, async ({
    namespace,
    proxy,
    connect,
    optionsFor,
  }) => {
    await namespace.createMany(Array.from({ length: 20 }, (_, index) => configMap(`c${index}`, { app: "old" })));
    const sweeper = await connect(await optionsFor(where));
    const policy = {
      rule: "select",
      namespaces: [namespace.name],
      kinds: ["cm"],
      selector: "app=old",
      action: "delete",
    };
    proxy.intercept({ method: "DELETE" }, (exchange) => exchange.forward(), { times: 5 });
    const throttled = proxy.intercept({ method: "DELETE" }, (exchange) => exchange.respond(429));
    const controller = new AbortController();
    const states: string[] = [];

    const report = await sweeper.run(policy, {
      signal: controller.signal,
      onProgress({ state }) {
        states.push(state);
        if (state === "sweeping" && throttled.hits > 0) controller.abort();
      },
    });

    expect(report).toMatchObject({ state: "cancelled", counts: { planned: 20, deleted: 5 } });
    expect([...new Set(states)].slice(-2)).toEqual(["sweeping", "cancelled"]);
    expect(await namespace.names("ConfigMap", "app=old")).toHaveLength(15);
    await expect(sweeper.run(policy, { signal: controller.signal })).rejects.toMatchObject({ name: "AbortError" });
  });

  test(`${where}: a program ends after close, and its idempotency key outlives it`, async ({
    namespace,
    spawn,
    optionsFor,
  }) => {
    const policy = { rule: "select", namespaces: [namespace.name], selector: "app=old", action: "delete" };
    const program = `
      const { connect } = await import(${JSON.stringify(library())});
      const sweeper = connect(${JSON.stringify(await optionsFor(where))});
      const { counts } = await sweeper.run(${JSON.stringify(policy)}, { idempotencyKey: "deploy-7" });
      await sweeper.close();
      const closedAt = performance.now();
      const after = await sweeper.list().catch((error) => error.message);
      process.on("exit", () => console.log(JSON.stringify({ counts, after, lingered: performance.now() - closedAt })));`;

    for (const name of ["first", "second"]) {
      await namespace.create(configMap(name, { app: "old" }));
      const { stdout, stderr } = await spawn(process.execPath, ["--input-type=module"], { input: program }).exited;
      expect(stderr).toBe("");
      expect(JSON.parse(stdout)).toMatchObject({ counts: { deleted: 1 }, after: expect.stringContaining("closed") });
      expect(JSON.parse(stdout).lingered).toBeLessThan(3000);
    }
    expect(await namespace.names("ConfigMap", "app=old")).toEqual(["second"]);
  });
}

test("a policy that names clusters has a report for each", async ({ cluster, namespace, connect }) => {
  const sweeper = await connect({ kubeconfig: cluster.kubeconfig([{ name: "seed" }, { name: "shoot" }]) });
  const policy = { rule: "pods", namespaces: [namespace.name], clusters: ["seed", "shoot"], action: "report" };

  expect(await sweeper.run(policy)).toMatchObject([
    { cluster: "seed", state: "done" },
    { cluster: "shoot", state: "done" },
  ]);
});

test("a process keeps only its last 200 held runs", async ({ namespace, kubeconfig, connect }) => {
  await namespace.create(configMap("a", { app: "old" }));
  const sweeper = await connect({ kubeconfig });
  const policy = {
    rule: "select",
    namespaces: [namespace.name],
    kinds: ["cm"],
    selector: "app=old",
    action: "approve",
  };
  const first = await sweeper.run(policy);

  await Promise.all(Array.from({ length: 200 }, () => sweeper.run(policy)));

  expect(await sweeper.list({ limit: 1000 })).toHaveLength(200);
  await expect(sweeper.approve(first.id)).rejects.toThrow("There is no run");
});

test("running in process leaves the dispatcher of the program's fetch alone", async ({ namespace, spawn }) => {
  const program = `
    const sweeper = (await import(${JSON.stringify(library())})).connect();
    const { state } = await sweeper.run({ rule: "pods", namespaces: ["${namespace.name}"], action: "report" });
    await sweeper.close();
    const dispatcher = globalThis[Symbol.for("undici.globalDispatcher.1")];
    console.log(state, dispatcher === undefined);`;

  const { stdout } = await spawn(process.execPath, ["--input-type=module"], { input: program }).exited;

  expect(stdout).toBe("done true\n");
});

test("a remote that is undefined by mistake is refused, not run here", async ({ connect, kubeconfig }) => {
  const sweeper = await connect({ kubeconfig, remote: undefined });

  await expect(sweeper.run({ rule: "pods", action: "report" })).rejects.toThrow("the service's URL");
});
