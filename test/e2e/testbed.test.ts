import { existsSync } from "node:fs";
import { Pool } from "undici";
import { describe, expect, onTestFinished, vi } from "vitest";
import { test } from "../support/fixtures.ts";
import { builder, configMap, crd, deployment, pod } from "../support/objects.ts";
import { connectApi } from "../testbed/api.ts";
import { startDelayProxy } from "../testbed/delay-proxy.ts";
import { discover } from "../testbed/discovery.ts";
import { isListening } from "../testbed/ports.ts";
import { run } from "../testbed/process.ts";

function through(url: string, cluster) {
  const api = connectApi(url, cluster.ca, cluster.token);
  onTestFinished(() => api.close());
  return api;
}

describe("the cluster", () => {
  test("gives a limited identity its rules and nothing more", async ({ cluster, namespace }) => {
    const { token } = await cluster.identity([{ verbs: ["list"], resources: ["configmaps"] }], namespace.name);
    const statusOf = async (path: string) => (await cluster.api.request("GET", path, { token })).status;
    expect(await statusOf(await namespace.path("ConfigMap"))).toBe(200);
    expect(await statusOf(await namespace.path("Secret"))).toBe(403);
    expect(await statusOf(await cluster.path("ConfigMap"))).toBe(403);
  });

  test("knows its users, by token and by certificate, outside system:masters", async ({ cluster, kubectl }) => {
    const user = await cluster.certificateUser("developer");
    const kubeconfig = cluster.kubeconfig([{ name: "token" }, { name: "certificate", user }]);
    for (const [context, username] of Object.entries({ token: "kubesweep", certificate: "developer" })) {
      const { stdout } = await kubectl(["auth", "whoami", "-o", "json", "--context", context], { kubeconfig });
      const groups = ["testbed:operators", "system:authenticated"];
      expect(JSON.parse(stdout).status.userInfo).toMatchObject({ username, groups });
    }
  });

  test("runs controllers, and keeps the status that a test gives a pod", async ({ namespace }) => {
    await namespace.create(pod("evicted", {}, { status: { phase: "Failed", reason: "Evicted" } }));
    await namespace.create(deployment("web"));
    await expect.poll(() => namespace.names("Pod")).toHaveLength(2);
    await namespace.delete("Deployment", "web");
    await expect.poll(() => namespace.names("Pod")).toEqual(["evicted"]);
    expect((await namespace.get("Pod", "evicted")).status.reason).toBe("Evicted");
  });

  test("serves a custom kind as soon as it is applied", async ({ cluster, namespace }) => {
    await cluster.applyCrd(crd("testbed.example.com", "Probe"));
    const first = await namespace.create(builder("testbed.example.com/v1", "Probe")("a"));
    expect((await namespace.recreate("Probe", "a")).metadata.uid).not.toBe(first.metadata.uid);
  });

  test("serves a deleted custom kind no more once it is reset", async ({ cluster }) => {
    await cluster.create(crd("brief.example.com", "Probe"));
    await cluster.applyCrd(crd("brief.example.com", "Probe"));
    await cluster.reset();
    expect((await discover(cluster.api).served()).map(({ apiVersion }) => apiVersion)).not.toContain(
      "brief.example.com/v1",
    );
  });

  test("mends a broken API group when it is reset", async ({ cluster }) => {
    const status = async () => (await cluster.api.request("GET", "/apis/broken.example.com/v1")).status;
    await cluster.breakApiGroup("broken.example.com");
    expect(await status()).toBe(503);
    await cluster.reset();
    await expect.poll(status).toBe(404);
  });
});

describe("the fault proxy", () => {
  test("injects each fault once, then forwards and records", async ({ cluster, namespace, proxy }) => {
    const api = through(proxy.url, cluster);
    const path = await namespace.path("ConfigMap");
    const next = (handle) => {
      proxy.intercept({ path }, handle, { times: 1 });
      return api.call("GET", path);
    };
    await expect(next((exchange) => exchange.respond(500))).rejects.toMatchObject({ status: 500 });
    await expect(next((exchange) => exchange.drop())).rejects.toThrow("closed");
    await expect(next((exchange) => exchange.truncate())).rejects.toThrow("closed");
    expect(await next((exchange) => exchange.rewrite(({ kind }) => ({ kind })))).toEqual({ kind: "ConfigMapList" });
    expect((await next(() => namespace.create(configMap("late")))).items).toHaveLength(1);

    await proxy.down();
    await expect(api.call("GET", path)).rejects.toThrow();
    await proxy.up();
    await api.call("DELETE", `${path}/late`, { body: { gracePeriodSeconds: 0 } });
    expect(proxy.requests({ method: "DELETE" })).toMatchObject([{ status: 200, body: { gracePeriodSeconds: 0 } }]);
  });

  test("streams a watch until it is silenced", async ({ cluster, namespace, proxy }) => {
    const watch = async () => {
      const pool = new Pool(proxy.url, { connect: { ca: cluster.ca } });
      onTestFinished(() => pool.destroy());
      const path = `${await namespace.path("ConfigMap")}?watch=true&resourceVersion=0`;
      const { body } = await pool.request({
        method: "GET",
        path,
        headers: { authorization: `Bearer ${cluster.token}` },
      });
      const chunks = [];
      body.on("data", (chunk) => chunks.push(chunk)).on("error", () => {});
      return () => chunks.join("");
    };
    const early = await watch();
    await namespace.create(configMap("heard"));
    await expect.poll(early).toContain("heard");
    proxy.silenceWatches();
    await namespace.create(configMap("missed"));
    await expect.poll(await watch()).toContain("missed");
    expect(early()).not.toContain("missed");
  });
});

test("the delay proxy adds its round trip", async ({ cluster }) => {
  const delayed = await startDelayProxy(cluster.url, 100);
  onTestFinished(delayed.stop);
  const api = through(delayed.url, cluster);
  await api.call("GET", "/version");
  const began = performance.now();
  await api.call("GET", "/version");
  expect(performance.now() - began).toBeGreaterThan(95);
});

test("Redis comes back from SIGKILL with or without its data, and can be full", async ({ redis }) => {
  await redis.client.set("key", "value");
  await redis.restart();
  expect(await redis.client.get("key")).toBe("value");
  await redis.restart({ keepData: false });
  expect(await redis.client.get("key")).toBeNull();
  await redis.setMaxMemory(1);
  await expect(redis.client.set("key", "value")).rejects.toThrow("OOM");
});

describe("a child process", () => {
  test("inherits neither the user's home nor their kubeconfig", async () => {
    vi.stubEnv("KUBECONFIG", "/home/user/production");
    onTestFinished(() => vi.unstubAllEnvs());
    const { stdout } = await run("env", []);
    expect(stdout).toMatch(/^PATH=/m);
    expect(stdout).not.toMatch(/^(KUBECONFIG|HOME)=/m);
  });

  test("and its scratch folder go when their parent is killed", async ({ spawn }) => {
    const script = `
      import { startRedis } from "./test/testbed/redis.ts";
      const { port, client } = await startRedis();
      console.log(JSON.stringify({ port, folder: (await client.config("GET", "dir"))[1] }));`;
    const args = ["--import", "tsx", "--input-type=module", "--eval", script];
    const parent = spawn(process.execPath, args, {
      cwd: process.cwd(),
      env: { XDG_CACHE_HOME: undefined, ...process.env },
    });
    const { port, folder } = JSON.parse(await parent.until("Redis", () => parent.stdout));
    expect(await isListening(port)).toBe(true);
    await parent.kill();
    await expect.poll(async () => (await isListening(port)) || existsSync(folder)).toBe(false);
  });
});
