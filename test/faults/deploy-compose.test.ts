import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { Running } from "../e2e/deploy/machine.ts";
import { ROOT, remote, test } from "../e2e/deploy/release.ts";
import { configMap } from "../support/objects.ts";
import type { Json } from "../testbed/api.ts";
import { run } from "../testbed/process.ts";
import { program } from "../testbed/programs.ts";

const SECRETS = {
  KUBESWEEP_TOKEN: "compose-token-0123456789",
  KUBESWEEP_BACKUP_KEY: "compose-key-0123456789",
  KUBESWEEP_REDIS_PASSWORD: "composepassword",
};

/** Without the developer's own .env. */
async function config(env: Record<string, string>) {
  const args = ["--env-file", "/dev/null", "config", "--format", "json"];
  return run(await program("docker-compose"), args, { cwd: ROOT, env });
}

/** Compose shows a variable that it won't pass on as null. */
const given = (environment: Json): Json =>
  Object.fromEntries(Object.entries(environment).filter(([, value]) => value !== null));

test.for([...Object.keys(SECRETS), "KUBESWEEP_KUBECONFIG"])("Compose has no default for %s", async (name) => {
  const { code, stderr } = await config({ ...SECRETS, KUBESWEEP_KUBECONFIG: "/kubeconfig", [name]: "" });
  expect(code).not.toBe(0);
  expect(stderr).toContain(name);
});

test("Compose gives the backup store and its credentials to workers alone", async () => {
  const store = { KUBESWEEP_BACKUP_STORE: "s3://backups/prod", AWS_ACCESS_KEY_ID: "id", AWS_SECRET_ACCESS_KEY: "key" };
  const { code, stdout, stderr } = await config({ ...SECRETS, KUBESWEEP_KUBECONFIG: "/kubeconfig", ...store });
  expect(code, stderr).toBe(0);
  const { worker, ...others } = JSON.parse(stdout).services;
  expect(worker.environment).toMatchObject(store);
  expect(given(worker.environment)).not.toHaveProperty("KUBESWEEP_BACKUP_LIMIT");
  expect(JSON.stringify(others)).not.toMatch(/AWS_|BACKUP_STORE/);
});

test("Compose publishes only the API, on loopback, and its commands collect with two workers", async ({
  machine,
  kubeconfig,
  namespace,
  home,
}) => {
  const { code, stdout, stderr } = await config({ ...SECRETS, KUBESWEEP_KUBECONFIG: kubeconfig });
  expect(code, stderr).toBe(0);
  // The output is a Compose file again, so its dollars are still escaped.
  const { services } = JSON.parse(stdout.replaceAll("$$", "$"));
  const published = Object.entries<Json>(services).flatMap(([name, { ports = [] }]) =>
    ports.map(({ host_ip, published }) => `${name} ${host_ip}:${published}`),
  );
  expect(published).toEqual(["api 127.0.0.1:8080"]);

  async function up(name: string): Promise<Running> {
    const { entrypoint, command, environment, volumes, healthcheck } = services[name];
    const mounts = {};
    for (const { type, source, target } of volumes) {
      mounts[target] = type === "bind" ? source : mkdirSync(join(home, source), { recursive: true });
    }
    const running = await machine.run({
      command: [...(entrypoint ?? ["kubesweep"]), ...command],
      env: given(environment),
      mounts,
    });
    await running.process.until("health", async () => (await running.exec(healthcheck.test.slice(1))).code === 0);
    return running;
  }
  await up("redis");
  const [api] = await Promise.all(["api", "watcher", "worker", "worker"].map(up));

  await namespace.createMany([configMap("old", { app: "shop" }), configMap("live")]);
  expect((await remote(api, "select", "-n", namespace.name, "-l", "app=shop", "--yes")).code).toBe(0);
  expect(await namespace.names("ConfigMap")).toEqual(["live"]);
});
