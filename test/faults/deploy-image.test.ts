import { cpSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect } from "vitest";
import { answers } from "../e2e/deploy/machine.ts";
import { ROOT } from "../e2e/deploy/release.ts";
import { test } from "../support/fixtures.ts";
import { configMap } from "../support/objects.ts";
import { reservePort } from "../testbed/ports.ts";
import { succeed } from "../testbed/process.ts";
import { fromConda } from "../testbed/programs.ts";

const DOCKERFILE = readFileSync(join(ROOT, "deploy/Dockerfile"), "utf8");

/**
 * Performs the Dockerfile's COPY and RUN steps with a folder for each stage, and returns the last one's WORKDIR.
 * What it copies from Helm's image can't be had here.
 */
async function build(folder: string, PATH: string): Promise<string> {
  let [stage, workdir] = ["", ""];
  for (const line of DOCKERFILE.split("\n")) {
    const [instruction, ...words] = line.split(" ");
    if (instruction === "FROM") stage = join(folder, words[2] ?? "image");
    if (instruction === "WORKDIR") {
      workdir = join(stage, words[0]);
      mkdirSync(workdir, { recursive: true });
    }
    if (instruction === "RUN")
      await succeed("sh", ["-c", words.join(" ")], { cwd: workdir, env: { ...process.env, PATH } });
    if (instruction !== "COPY") continue;
    const from = words[0].startsWith("--from=") && words.shift().slice("--from=".length);
    const target = words.pop();
    for (const source of words) {
      const destination = join(workdir, target, target.endsWith("/") ? basename(source) : "");
      mkdirSync(dirname(destination), { recursive: true });
      if (from === "helm") continue;
      const filter = (path: string) => Boolean(from) || basename(path) !== "node_modules";
      cpSync(join(from ? join(folder, from) : ROOT, source), destination, {
        recursive: true,
        verbatimSymlinks: true,
        filter,
      });
    }
  }
  return workdir;
}

test("the Dockerfile's steps make a kubesweep that serves and collects, with no build tools left in", {
  timeout: 600_000,
}, async ({ home, spawn, redis, namespace }) => {
  const [, major] = /^FROM node:(\d+)/m.exec(DOCKERFILE);
  const node = dirname(await fromConda("node", [`nodejs=${major}`]));
  const app = await build(home, `${node}:${process.env.PATH}`);
  await succeed("rm", ["-rf", join(home, "build")]);
  for (const tool of ["typescript", "esbuild", "vitest", "@kubesweep"]) {
    expect(existsSync(join(app, "node_modules", tool)), tool).toBe(false);
  }

  const env = {
    PATH: `${join(app, "bin")}:${node}`,
    NODE_ENV: "production",
    KUBESWEEP_TOKEN: "image-token-0123456789",
  };
  const [entrypoint] = JSON.parse(/^ENTRYPOINT (.*)/m.exec(DOCKERFILE)[1]);
  const address = `127.0.0.1:${await reservePort()}`;
  const url = `http://${address}`;
  const service = spawn(entrypoint, ["serve", "--redis", redis.url, "--listen", address], { env });
  await service.until("it to be ready", () => answers(`${url}/readyz`));
  expect(await (await fetch(url)).text()).toMatch(/<!doctype html>/i);

  await namespace.createMany([configMap("old", { app: "shop" }), configMap("live")]);
  const select = [
    "select",
    "-n",
    namespace.name,
    "-l",
    "app=shop",
    "--where",
    "has(object.data)",
    "--yes",
    "--remote",
    url,
  ];
  const { code, stderr } = await spawn(entrypoint, select, { env, input: "" }).exited;
  expect(code, stderr).toBe(0);
  expect(await namespace.names("ConfigMap")).toEqual(["live"]);
});
