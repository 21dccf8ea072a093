import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { secret } from "../../support/objects.ts";
import { createAuthority, loopbackCertificate } from "../../testbed/certificates.ts";
import { isListening, reservePort } from "../../testbed/ports.ts";
import { program } from "../../testbed/programs.ts";
import { remote, SERVICES, test } from "./release.ts";

test("services wait for the bundled Redis, which needs its password and keeps what it acknowledged", async ({
  release,
  kubelet,
}) => {
  await release.deploy();
  const worker = await release.pod("worker");
  const { process: waiting } = await kubelet.startContainer(worker, worker.spec.initContainers[0]);
  await waiting.until("a failed attempt", () => waiting.stdout.includes("Waiting for Redis"));
  let redis = await release.start("redis");
  expect((await waiting.exited).code).toBe(0);

  const ask = async (...words: string[]) => (await redis.exec(["valkey-cli", "-p", "6379", ...words])).stdout.trim();
  expect(await ask("config", "get", "appendfsync")).toBe("appendfsync\nalways");
  expect(await ask("config", "get", "maxmemory-policy")).toBe("maxmemory-policy\nnoeviction");
  expect(await ask("config", "get", "maxmemory")).toBe(`maxmemory\n${1536 * 2 ** 20}`);
  const stranger = await redis.exec(["env", "-u", "REDISCLI_AUTH", "valkey-cli", "-e", "-p", "6379", "ping"]);
  expect(stranger.stdout + stranger.stderr).toContain("NOAUTH");
  expect(stranger.code).toBe(1);

  await ask("set", "backup", "kept");
  await redis.process.kill("SIGKILL");
  redis = await release.start("redis");
  expect(await ask("get", "backup")).toBe("kept");

  const [{ spec: policy }] = await release.namespace.list("NetworkPolicy");
  const labelsOf = async (component) => (await release.pod(component)).metadata.labels;
  expect(await labelsOf("redis")).toMatchObject(policy.podSelector.matchLabels);
  expect(await Promise.all(SERVICES.map(labelsOf))).toMatchObject(
    policy.ingress[0].from.map(({ podSelector }) => podSelector.matchLabels),
  );
});

test("an outside Redis is reached over TLS, and only under the authority given", async ({
  release,
  kubelet,
  namespace,
  spawn,
  home,
}) => {
  const ca = await createAuthority();
  const { cert, key } = await loopbackCertificate(ca);
  writeFileSync(join(home, "redis.pem"), `${cert}\n${key}`);
  const port = await reservePort();
  const server = spawn(await program("redis-server"), [
    ...["--port 0", `--tls-port ${port}`, "--bind 127.0.0.1", "--requirepass outside"],
    ...["--tls-cert-file redis.pem", "--tls-key-file redis.pem", "--tls-auth-clients no"],
  ]);
  await server.until("Redis to listen", () => isListening(port));
  await release.namespace.create(secret("redis-ca", {}, { stringData: { "ca.crt": ca.cert } }));
  const externalRedis = { url: `rediss://:outside@127.0.0.1:${port}`, caSecret: "redis-ca" };
  await release.deploy({ externalRedis, reportOnly: true });
  expect(await release.namespace.names("StatefulSet")).toEqual([]);

  const [api] = await Promise.all([release.start("api"), release.start("worker")]);
  await namespace.create(secret("old", { app: "shop" }));
  const { stdout } = await remote(api, "select", "-n", namespace.name, "-l", "app=shop", "--yes", "-o", "json");
  expect(JSON.parse(stdout).counts).toMatchObject({ planned: 1, deleted: 0 });
  expect(await namespace.names("Secret")).toEqual(["old"]);

  const pod = await release.pod("watcher");
  const [container] = pod.spec.containers;
  const env = container.env.filter(({ name }) => name !== "NODE_EXTRA_CA_CERTS");
  const untrusting = await (await kubelet.startContainer(pod, { ...container, env })).process.exited;
  expect(untrusting.code).toBe(1);
  expect(untrusting.stderr).toMatch(/Can't use Redis.*certificate/);
});
