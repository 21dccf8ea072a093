import { dirname, join } from "node:path";
import { test as base, inject } from "vitest";
import { type Cluster, type Namespace, startCluster } from "../testbed/cluster.ts";
import { type FaultProxy, startFaultProxy } from "../testbed/fault-proxy.ts";
import { type Outcome, type Process, type ProcessOptions, start } from "../testbed/process.ts";
import { program } from "../testbed/programs.ts";
import { type RedisServer, startRedis } from "../testbed/redis.ts";
import { scratchFolder } from "../testbed/scratch.ts";
import { removeCustomResources } from "./custom-resources.ts";
import { homeVariables } from "./home.ts";

export interface CommandOptions extends ProcessOptions {
  /** The value of KUBECONFIG: the test's `kubeconfig` unless given, and unset for `null`. */
  kubeconfig?: string | null;
}

type Command = (args: string[], options?: CommandOptions) => Promise<Outcome>;

interface Fixtures {
  workerCluster: Cluster;
  workerRedis: RedisServer;
  cluster: Cluster;
  namespace: Namespace;
  /** The path of a kubeconfig for the cluster, whose context is in the test's namespace. */
  kubeconfig: string;
  proxy: FaultProxy;
  redis: RedisServer;
  /** HOME and the working directory of every process that the test starts. */
  home: string;
  /** Starts any program in a clean environment, and kills it when the test ends. */
  spawn: (program: string, args: string[], options?: CommandOptions) => Process;
  spawnKubesweep: (args: string[], options?: CommandOptions) => Process;
  kubesweep: Command;
  kubectl: Command;
  helm: Command;
}

/**
 * One server for all the tests of a Vitest worker, which takes it down with it. Vitest's own worker scope would start
 * another for each `extend`.
 */
function perWorker<T>(launch: () => Promise<T>) {
  let server: Promise<T> | undefined;
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
  return async ({}, use) => {
    server ??= launch();
    await use(await server);
  };
}

function tool(name: "kubectl" | "helm") {
  return async ({ spawn }, use) => {
    const path = await program(name);
    await use((args, options) => spawn(path, args, { input: "", ...options }).exited);
  };
}

export const test = base.extend<Fixtures>({
  workerCluster: perWorker(() => startCluster({ controllers: true })),
  workerRedis: perWorker(startRedis),

  cluster: async ({ workerCluster }, use) => {
    await use(workerCluster);
    await removeCustomResources(workerCluster);
    await workerCluster.reset();
  },
  namespace: async ({ cluster }, use) => use(await cluster.createNamespace()),
  kubeconfig: ({ cluster, namespace }, use) => use(cluster.kubeconfig({ namespace: namespace.name })),

  proxy: async ({ cluster, namespace }, use) => {
    const proxy = await startFaultProxy(cluster, { namespace: namespace.name });
    await use(proxy);
    await proxy.stop();
  },

  redis: async ({ workerRedis }, use) => {
    await workerRedis.reset();
    await use(workerRedis);
  },

  // biome-ignore lint/correctness/noEmptyPattern: as in perWorker
  home: async ({}, use) => {
    const folder = scratchFolder();
    await use(folder.path);
    await folder.remove();
  },

  spawn: async ({ home, kubeconfig: standard }, use) => {
    const started: Process[] = [];
    await use((path, args, { kubeconfig = standard, env, ...options } = {}) => {
      const variables = { ...homeVariables(home), KUBECONFIG: kubeconfig ?? undefined, ...env };
      started.push(start(path, args, { cwd: home, ...options, env: variables }));
      return started.at(-1);
    });
    await Promise.all(started.map((child) => child.kill()));
  },

  spawnKubesweep: async ({ spawn }, use) => {
    const cli = join(inject("dist"), "kubesweep.js");
    // Workers uninstall releases with the helm on their PATH. A test that has no need of one runs without.
    const helmFolder = await program("helm").then(dirname, () => undefined);
    const PATH = [process.env.PATH, helmFolder].filter(Boolean).join(":");
    await use((args, options) =>
      spawn(process.execPath, [cli, ...args], { ...options, env: { PATH, ...options?.env } }),
    );
  },
  kubesweep: ({ spawnKubesweep }, use) =>
    use((args, options) => spawnKubesweep(args, { input: "", ...options }).exited),
  kubectl: tool("kubectl"),
  helm: tool("helm"),
});
