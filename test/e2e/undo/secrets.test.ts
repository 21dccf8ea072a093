import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Redis } from "ioredis";
import { expect } from "vitest";
import { secret } from "../../support/objects.ts";
import type { Cluster, Namespace } from "../../testbed/cluster.ts";
import { json, OLD, test } from "./fixtures.ts";

const VALUE = "correct-horse-battery-staple";
const ENCODED = Buffer.from(VALUE).toString("base64");
const LOGIN = secret("login", OLD, { stringData: { password: VALUE } });

async function everyFile(folder: string): Promise<string[]> {
  const files = (await readdir(folder, { recursive: true, withFileTypes: true })).filter((entry) => entry.isFile());
  return Promise.all(files.map(({ parentPath, name }) => readFile(join(parentPath, name), "latin1")));
}

/** By type, since DUMP compresses. */
async function everyKey(redis: Redis): Promise<string[]> {
  const reads = {
    string: ["GET"],
    hash: ["HGETALL"],
    set: ["SMEMBERS"],
    list: ["LRANGE", 0, -1],
    zset: ["ZRANGE", 0, -1],
    stream: ["XRANGE", "-", "+"],
    none: ["EXISTS"],
  };
  const read = async (key: string) => {
    const [command, ...args] = reads[await redis.type(key)];
    return JSON.stringify([key, await redis.call(command, key, ...args)]);
  };
  return Promise.all((await redis.keys("*")).map(read));
}

/** Has an admission policy refuse, quoting the password, to create or delete the Secret, until the result is called. */
async function refuse(cluster: Cluster, namespace: Namespace, operation: "CREATE" | "DELETE") {
  const name = `${namespace.name}-${operation.toLowerCase()}`;
  const common = { apiVersion: "admissionregistration.k8s.io/v1", metadata: { name } };
  const matchConstraints = {
    namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": namespace.name } },
    resourceRules: [{ apiGroups: [""], apiVersions: ["v1"], operations: [operation], resources: ["secrets"] }],
  };
  const messageExpression = `'it is ' + string(${operation === "CREATE" ? "object" : "oldObject"}.data.password)`;
  const validations = [{ expression: "false", messageExpression }];
  await cluster.create({ ...common, kind: "ValidatingAdmissionPolicy", spec: { matchConstraints, validations } });
  await cluster.create({
    ...common,
    kind: "ValidatingAdmissionPolicyBinding",
    spec: { policyName: name, validationActions: ["Deny"] },
  });
  const path = `${await namespace.path("Secret", operation === "DELETE" ? "login" : undefined)}?dryRun=All`;
  const rehearse = () =>
    operation === "CREATE" ? cluster.api.request("POST", path, { body: LOGIN }) : cluster.api.request("DELETE", path);
  await expect.poll(async () => (await rehearse()).body.message ?? "").toContain(ENCODED);
  return async () => {
    await cluster.delete("ValidatingAdmissionPolicyBinding", name);
    await expect.poll(async () => (await rehearse()).status).toBeLessThan(300);
  };
}

for (const where of ["in process", "through a service"]) {
  test(`a Secret swept and restored ${where} shows its values nowhere, even when it is refused`, async ({
    namespace,
    kubesweep,
    kubectl,
    startService,
    redis,
    home,
    sweep,
    cluster,
  }) => {
    const service = where === "in process" ? undefined : await startService(["serve", "--log-level", "debug"]);
    const printed: string[] = [];
    const cli = async (args: string[]) => {
      const result = await (service?.kubesweep ?? kubesweep)(args);
      printed.push(result.stdout, result.stderr);
      return result;
    };
    await kubectl(["apply", "-f", "-"], { input: JSON.stringify(LOGIN) });
    expect(JSON.stringify((await namespace.get("Secret", "login")).metadata)).toContain(VALUE);
    const explain = () => json(cli, ["explain", "secret/login", "-n", namespace.name]);

    const allowDelete = await refuse(cluster, namespace, "DELETE");
    await Promise.all([explain(), json(cli, ["select", "-n", namespace.name, "-l", "app=old", "--yes"], { code: 1 })]);
    await allowDelete();
    const id = await sweep([], cli);
    const allowCreate = await refuse(cluster, namespace, "CREATE");
    const [{ objects }] = await Promise.all([
      json(cli, ["restore", id, "--yes"], { code: 1 }),
      json(cli, ["runs", id]),
      explain(),
    ]);
    expect(objects[0].message).toMatch(/ValidatingAdmissionPolicy .* denied request/);
    await allowCreate();
    await json(cli, ["restore", id, "--yes"]);

    expect((await namespace.get("Secret", "login")).data).toEqual({ password: ENCODED });
    const logs = service ? [service.process.stdout, service.process.stderr] : [];
    const stored = [...(await everyFile(home)), ...(await everyKey(redis.client))];
    expect(stored.filter((text) => text.includes("login"))).not.toEqual([]);
    expect([...printed, ...logs, ...stored].filter((text) => text.includes(VALUE) || text.includes(ENCODED))).toEqual(
      [],
    );
  });
}
