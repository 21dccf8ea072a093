import { once } from "node:events";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { expect, inject } from "vitest";
import { test } from "../../support/fixtures.ts";
import { configMap } from "../../support/objects.ts";
import { run } from "../../testbed/process.ts";

const SELECT = ["select", "-l", "app=shop", "--yes", "-o", "name"];
const garbage = (name = "old") => configMap(name, { app: "shop" });
const collected = (namespace: { name: string }) => ({ code: 0, stdout: `ConfigMap/${namespace.name}/old\n` });

test("with several kubeconfigs, acts where kubectl would", async ({ kubesweep, kubectl, cluster, namespace, home }) => {
  const other = await cluster.createNamespace();
  for (const space of [namespace, other]) await space.create(garbage());
  await writeFile(join(home, "empty"), "");
  const files = [
    join(home, "missing"),
    join(home, "empty"),
    cluster.kubeconfig({ name: "a", namespace: namespace.name }),
    cluster.kubeconfig([
      { name: "b", namespace: other.name },
      { name: "a", namespace: other.name, token: "wrong" },
    ]),
  ];
  const kubeconfig = files.join(":");

  expect((await kubectl(["get", "cm", "old", "-o", "jsonpath={.metadata.namespace}"], { kubeconfig })).stdout).toBe(
    namespace.name,
  );
  expect(await kubesweep(SELECT, { kubeconfig })).toMatchObject(collected(namespace));
  expect(await other.names("ConfigMap")).toEqual(["old"]);
});

test("signs in with a client certificate in files beside the kubeconfig", async ({
  kubesweep,
  cluster,
  namespace,
  home,
}) => {
  await namespace.create(garbage());
  const folder = join(home, ".kube");
  const inline = await cluster.certificateUser("operator");
  await mkdir(folder);
  for (const [field, base64] of Object.entries(inline))
    await writeFile(join(folder, field), Buffer.from(base64, "base64"));
  const user = { "client-certificate": "client-certificate-data", "client-key": "./client-key-data" };
  cluster.kubeconfig({ namespace: namespace.name, user }, { path: join(folder, "config") });

  expect(await kubesweep(SELECT, { kubeconfig: null })).toMatchObject(collected(namespace));
});

test("reads a token file again when the token is rotated in mid-run", async ({
  kubesweep,
  cluster,
  namespace,
  proxy,
  home,
}) => {
  await namespace.create(garbage());
  const tokenFile = join(home, "token");
  await writeFile(tokenFile, `${cluster.adminToken}\n`);
  const revoked = proxy.intercept(
    ({ method, headers }) => method === "DELETE" && headers.authorization.endsWith(cluster.adminToken),
    async ({ respond }) => {
      await writeFile(tokenFile, cluster.token);
      respond(401);
    },
  );

  expect(await kubesweep(SELECT, { kubeconfig: proxy.kubeconfig({ user: { tokenFile } }) })).toMatchObject(
    collected(namespace),
  );
  expect(revoked.hits).toBe(1);
});

test("runs an exec plugin once, as kubectl would, and says when it is missing", async ({
  kubesweep,
  cluster,
  namespace,
  home,
}) => {
  await namespace.create(garbage());
  const script = `#!/bin/sh\necho "$KUBERNETES_EXEC_INFO" >> calls\necho '{"kind":"ExecCredential","status":{"token":"'$TOKEN'"}}'`;
  await writeFile(join(home, "plugin"), script, { mode: 0o755 });
  const through = (command: string) => {
    const exec = {
      apiVersion: "client.authentication.k8s.io/v1",
      command,
      provideClusterInfo: true,
      installHint: "Install the plugin.",
      env: [{ name: "TOKEN", value: cluster.token }],
    };
    return kubesweep(SELECT, {
      kubeconfig: cluster.kubeconfig({ namespace: namespace.name, user: { exec } }, { path: join(home, "config") }),
    });
  };

  expect(await through("./absent")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^error: .*Install the plugin.\n$/),
  });
  expect(await through("./plugin")).toMatchObject(collected(namespace));
  expect(JSON.parse(await readFile(join(home, "calls"), "utf8"))).toMatchObject({
    kind: "ExecCredential",
    spec: { interactive: false, cluster: { server: cluster.url } },
  });
});

test("takes a kubeconfig from a pipe, and the token of the oidc provider as it stands", async ({
  spawn,
  cluster,
  namespace,
}) => {
  await namespace.create(garbage());
  const user = { "auth-provider": { name: "oidc", config: { "id-token": cluster.token } } };
  const piped = [
    "-c",
    'cat "$0" | "$@" --kubeconfig /dev/stdin',
    cluster.kubeconfig({ namespace: namespace.name, user }),
  ];

  const cli = spawn("sh", [...piped, process.execPath, join(inject("dist"), "kubesweep.js"), ...SELECT], {
    kubeconfig: null,
  });
  expect(await cli.exited).toMatchObject(collected(namespace));
});

test("--as has only the rights of that user", async ({ kubesweep, cluster, namespace }) => {
  const { user } = await cluster.identity(
    [{ verbs: ["get", "list", "delete"], resources: ["configmaps"], resourceNames: ["old"] }],
    namespace.name,
  );
  await namespace.createMany([garbage(), garbage("out-of-reach")]);

  expect(await kubesweep([...SELECT, "--as", user])).toMatchObject(collected(namespace));
  expect(await namespace.names("ConfigMap")).toEqual(["out-of-reach"]);
});

test("goes through the kubeconfig's proxy, and asks a server that is not this machine to compress", async ({
  kubesweep,
  cluster,
  namespace,
  proxy,
}) => {
  const large = { metadata: { annotations: { padding: "x".repeat(200_000) } } };
  await namespace.create(configMap("old", { app: "shop" }, large));
  const tunnels = new Set<string>();
  const tunnel = createServer().on("connect", ({ url }, client) => {
    tunnels.add(url);
    const server = connect(Number(new URL(proxy.url).port), "127.0.0.1", () => client.write("HTTP/1.1 200 OK\r\n\r\n"));
    for (const socket of [client, server]) socket.on("error", () => undefined);
    client.pipe(server).pipe(client);
  });
  await once(tunnel.listen(0, "127.0.0.1"), "listening");
  const server = proxy.url.replace("127.0.0.1", "localhost");
  const kubeconfig = cluster.kubeconfig({
    server,
    namespace: namespace.name,
    cluster: { "proxy-url": `http://127.0.0.1:${tunnel.address().port}` },
  });

  expect(await kubesweep(SELECT, { kubeconfig })).toMatchObject(collected(namespace));
  expect([...tunnels]).toEqual([new URL(server).host]);
  expect(proxy.requests({ path: "/configmaps" })[0].headers["accept-encoding"]).toBe("gzip");
  tunnel.close();
});

const PRIVATE_MOUNTS = ["--map-root-user", "--mount"];
const canMount = (await run("unshare", [...PRIVATE_MOUNTS, "true"])).code === 0;

test.runIf(canMount)("in a pod, uses its ServiceAccount and namespace", async ({ spawn, cluster, namespace, home }) => {
  await namespace.create(garbage());
  const account = join(home, "run/secrets/kubernetes.io/serviceaccount");
  await mkdir(account, { recursive: true });
  for (const [name, text] of Object.entries({ token: cluster.token, "ca.crt": cluster.ca, namespace: namespace.name }))
    await writeFile(join(account, name), text);
  const env = { KUBERNETES_SERVICE_HOST: "127.0.0.1", KUBERNETES_SERVICE_PORT: new URL(cluster.url).port };
  const inPod = [
    "sh",
    "-c",
    'mount -n --bind run /var/run && exec "$@"',
    "sh",
    process.execPath,
    join(inject("dist"), "kubesweep.js"),
  ];

  expect(
    await spawn("unshare", [...PRIVATE_MOUNTS, ...inPod, ...SELECT], { env, kubeconfig: null, input: "" }).exited,
  ).toMatchObject(collected(namespace));
});
