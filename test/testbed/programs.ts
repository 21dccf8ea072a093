import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { lock } from "proper-lockfile";
import which from "which";
import { run, succeed } from "./process.ts";

const KUBERNETES = ["kubernetes-server=1.34", "kubernetes-client=1.34"];

const PACKAGES = {
  etcd: ["etcd"],
  "kube-apiserver": KUBERNETES,
  "kube-controller-manager": KUBERNETES,
  kubectl: KUBERNETES,
  helm: ["kubernetes-helm"],
  "redis-server": ["valkey-server"],
  "docker-compose": ["docker-compose"],
  minio: ["minio-server"],
};

export type ProgramName = keyof typeof PACKAGES;

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "kubesweep-testbed");

export function onPath(name: string): string | undefined {
  return which.sync(name, { nothrow: true }) ?? undefined;
}

/** The path of a program: the one on PATH, or else conda-forge's. */
export async function program(name: ProgramName): Promise<string> {
  // A lone kubectl is often a cloud vendor's wrapper, of any version: prefer the one that matches the server.
  const mismatched = name === "kubectl" && !onPath("kube-apiserver") && isInstallable(name);
  return (!mismatched && findOnPath(name)) || fromConda(name, PACKAGES[name]);
}

/** A program from conda-forge packages, installed once into the user's cache: `fromConda("node", ["nodejs=24"])`. */
export async function fromConda(name: string, packages: string[]): Promise<string> {
  if (!isInstalled(packages)) await install(name, packages);
  return join(prefixOf(packages), "bin", name);
}

/** Whether these servers have to run in Docker. Throws, saying what to install, if they cannot run at all. */
export async function needsDocker(names: ProgramName[]): Promise<boolean> {
  const missing = names.filter((name) => !findOnPath(name) && !isInstallable(name));
  if (missing.length === 0) return false;
  if (onPath("docker") && (await run("docker", ["info"], { env: process.env })).code === 0) return true;
  throw new Error(`${howToGet(missing.join(", "))} A running Docker engine will do too.`);
}

const findOnPath = (name: ProgramName) => onPath(name) ?? (name === "redis-server" && onPath("valkey-server"));
const installer = () => onPath("micromamba") ?? onPath("mamba") ?? onPath("conda");
const prefixOf = (packages: string[]) => join(CACHE, packages.join("_").replace(/[^\w.-]/g, "-"));
const markerOf = (packages: string[]) => join(prefixOf(packages), ".complete");
const isInstalled = (packages: string[]) => existsSync(markerOf(packages));
const isInstallable = (name: ProgramName) => isInstalled(PACKAGES[name]) || Boolean(installer());
const howToGet = (names: string) =>
  `The testbed needs ${names}. Put that on PATH, or install micromamba, mamba or conda and the testbed will fetch it.`;

async function install(name: string, packages: string[]): Promise<void> {
  const conda = installer();
  if (!conda) throw new Error(howToGet(name));
  await mkdir(CACHE, { recursive: true });
  const release = await lock(CACHE, { stale: 20_000, retries: { retries: 2400, factor: 1, minTimeout: 250 } });
  try {
    if (isInstalled(packages)) return;
    console.error(`Installing ${packages.join(", ")} from conda-forge into ${CACHE}`);
    const prefix = prefixOf(packages);
    await rm(prefix, { recursive: true, force: true });
    const args = ["create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "-c", "conda-forge"];
    await succeed(conda, [...args, ...packages], { env: process.env });
    await writeFile(markerOf(packages), "");
  } finally {
    await release();
  }
}
