import { once } from "node:events";
import { isIP } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { type ClusterOptions, Clusters } from "@kubesweep/kube";
import { InputError } from "@kubesweep/policy";
import { type Backend, explained, openBackend } from "@kubesweep/queue";
import { StopError } from "@kubesweep/run";
import Fastify, { type FastifyInstance } from "fastify";
import type { Logger } from "pino";
import { openLog } from "./log.ts";
import { Metrics } from "./metrics.ts";

export interface Settings {
  redis: string;
  listen: string;
  logLevel: string;
  cluster: ClusterOptions;
  /** Where kubesweep is installed. */
  namespace?: string;
  tenantServiceAccount?: string;
  reportOnly?: boolean;
}

/** What one process gives the services that run in it. It closes what it opened for them. */
export interface Runtime {
  settings: Settings;
  log: Logger;
  metrics: Metrics;
  http: FastifyInstance;
  /** Whether only this machine can connect to `http`. */
  isLoopback: boolean;
  /** Aborts when the process begins to drain. */
  signal: AbortSignal;
  openBackend(options: { patient: boolean }): Promise<Backend>;
  openClusters(options?: ClusterOptions): Clusters;
  /** For a chore that failed and will be tried again. */
  warn(what: string): (error: unknown) => void;
}

export interface Started {
  listening?(url: string): void;
  /** Resolves when the work in hand is done. */
  drain?(): Promise<void>;
}

export type Service = (runtime: Runtime) => Promise<Started>;

/** Within Kubernetes' default grace period. Whatever is still running then is taken over by another worker. */
const DRAIN_MS = 25_000;

/** Runs services until `signal` aborts, and then drains them. */
export async function serve(settings: Settings, services: Service[], signal: AbortSignal): Promise<void> {
  const address = parseAddress(settings.listen);
  const log = openLog(settings.logLevel);
  const metrics = new Metrics();
  const http = Fastify({ forceCloseConnections: true });
  const backends: Backend[] = [];
  const clusters: Clusters[] = [];
  const warn: Runtime["warn"] = (what) => (error) => log.warn({ error: explained(error as Error).message }, what);
  const runtime: Runtime = {
    settings,
    log,
    metrics,
    http,
    isLoopback:
      address.host === "localhost" ||
      address.host === "::1" ||
      (isIP(address.host) === 4 && address.host.startsWith("127.")),
    signal,
    warn,
    async openBackend({ patient }) {
      const backend = await openBackend(settings.redis, {
        patient,
        onAway: warn("Redis is away"),
        onSettled(run) {
          metrics.settled(run);
          const { id, policy, state, stop, planned, cascaded, gaps } = run;
          log[planned || stop || gaps.length > 0 ? "info" : "debug"](
            { run: id, policy: policy.name, planned, cascaded, stop, gaps },
            `run ${state}`,
          );
        },
      });
      if (backends.push(backend) === 1) metrics.watchQueues(backend);
      return backend;
    },
    openClusters(options) {
      const opened = new Clusters({
        ...settings.cluster,
        ...options,
        onResponse: (method, code) => metrics.response(method, code),
      });
      clusters.push(opened);
      return opened;
    },
  };

  http.get("/healthz", async () => "ok\n");
  http.get("/readyz", async (_, reply) => {
    const trouble = signal.aborted
      ? "draining"
      : backends.some(({ redis }) => redis.status !== "ready") && "Redis is away";
    return reply.code(trouble ? 503 : 200).send(`${trouble || "ok"}\n`);
  });
  http.get("/metrics", async (_, reply) =>
    reply.type(metrics.registry.contentType).send(await metrics.registry.metrics()),
  );

  const started: Started[] = [];
  for (const service of services) started.push(await service(runtime));
  const url = await http.listen(address).catch((error: Error) => {
    throw new StopError("error", `Can't listen on ${settings.listen}: ${error.message}. Choose another --listen.`);
  });
  log.info({ url }, "listening");
  for (const { listening } of started) listening?.(url);

  if (!signal.aborted) await once(signal, "abort");
  log.info("draining");
  const drained = async (): Promise<void> => {
    await Promise.all(started.map(({ drain }) => drain?.()));
    await Promise.all([http.close(), ...[...backends, ...clusters].map((opened) => opened.close())]);
  };
  await Promise.race([drained(), sleep(DRAIN_MS, undefined, { ref: false })]);
  log.info("stopped");
}

function parseAddress(listen: string): { host: string; port: number } {
  const [, bracketed, plain, port] = /^(?:\[(.+)\]|([^:]+)):(\d{1,5})$/.exec(listen) ?? [];
  const host = bracketed ?? plain;
  if (!host || Number(port) > 65_535)
    throw new InputError(`--listen takes HOST:PORT, such as 127.0.0.1:8080 or 0.0.0.0:8080, not "${listen}".`);
  return { host, port: Number(port) };
}
