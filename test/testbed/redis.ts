import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { Redis } from "ioredis";
import { isListening, reservePort } from "./ports.ts";
import { start } from "./process.ts";
import { needsDocker, program } from "./programs.ts";
import { fastScratchFolder } from "./scratch.ts";

export interface RedisServer {
  url: string;
  port: number;
  /** Reconnects by itself after a restart. */
  client: Redis;
  /** With SIGKILL. */
  kill(): Promise<void>;
  /** Kills it if it is up, and starts it on the same port: with every acknowledged write, or else empty. */
  restart(options?: { keepData?: boolean }): Promise<void>;
  flush(): Promise<void>;
  /** Writes are refused above this many bytes; 0 lifts the limit. */
  setMaxMemory(bytes: number): Promise<void>;
  /** Up, empty and unlimited, whatever was done to it. */
  reset(): Promise<void>;
  stop(): Promise<void>;
}

/** A throwaway Redis or Valkey on loopback, set up as BullMQ needs it. */
export async function startRedis(): Promise<RedisServer> {
  const launch = (await needsDocker(["redis-server"]))
    ? (await import("./docker.ts")).startRedisContainer
    : startProcess;
  const port = await reservePort();
  const scratch = fastScratchFolder();
  const settings = { port, save: "", appendonly: "yes", appendfsync: "no", "maxmemory-policy": "noeviction" };
  const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, `${value}`]);
  const url = `redis://127.0.0.1:${port}`;

  let killRunning = await launch(port, scratch.path, args);
  const client = new Redis(url, { retryStrategy: () => 50, maxRetriesPerRequest: null });
  // Tests take the server away on purpose.
  client.on("error", () => {});

  const server: RedisServer = {
    url,
    port,
    client,
    async kill() {
      await killRunning?.();
      killRunning = undefined;
    },
    async restart({ keepData = true } = {}) {
      await server.kill();
      const lost = keepData ? [] : await readdir(scratch.path);
      for (const entry of lost) await rm(join(scratch.path, entry), { recursive: true });
      killRunning = await launch(port, scratch.path, args);
      await client.ping();
    },
    flush: async () => void (await client.flushall()),
    setMaxMemory: async (bytes) => void (await client.config("SET", "maxmemory", bytes)),
    async reset() {
      if (!killRunning) await server.restart({ keepData: false });
      await server.setMaxMemory(0);
      await server.flush();
    },
    async stop() {
      client.disconnect();
      await server.kill();
      await scratch.remove();
    },
  };
  return server;
}

async function startProcess(port: number, folder: string, args: string[]): Promise<() => Promise<unknown>> {
  const child = start(await program("redis-server"), [...args, "--bind", "127.0.0.1", "--dir", folder]);
  await child.until("Redis to listen", () => isListening(port));
  return () => child.kill();
}
