import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import type { Cluster, Context, User } from "@kubernetes/client-node";
// The package's main entry loads every generated client, which would double our start-up time.
import { newClusters, newContexts, newUsers } from "@kubernetes/client-node/dist/config_types.js";
import { loadAll, YAMLException } from "js-yaml";
import { KubeconfigError } from "./errors.ts";

export interface KubeconfigOptions {
  /** One file, as `--kubeconfig`. Otherwise `KUBECONFIG`, then `~/.kube/config`, then the pod's ServiceAccount. */
  kubeconfig?: string;
  context?: string;
}

/** One context, resolved: where to connect and as whom. */
export interface Endpoint {
  name: string;
  namespace: string;
  cluster: Cluster & { disableCompression?: boolean };
  user: User & { tokenFile?: string; impersonateGroups?: string[] };
}

type Section = "cluster" | "user" | "context";
// biome-ignore lint/suspicious/noExplicitAny: client-node's parsers take the raw entries and check them
type RawEntry = Record<string, any>;

interface ConfigFile {
  path: string;
  content: RawEntry;
}

const IN_CLUSTER = "in-cluster";
const SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";

/** Merges as kubectl does: missing files are skipped, and the first file to set a name or the current context wins. */
export async function loadEndpoint(options: KubeconfigOptions = {}): Promise<Endpoint> {
  const listed = (process.env.KUBECONFIG || join(homedir(), ".kube", "config")).split(delimiter);
  const paths = options.kubeconfig ? [options.kubeconfig] : listed.filter((path) => existsSync(path));
  const files = await Promise.all(paths.map(readConfigFile));
  const name: string | undefined =
    options.context ?? files.map((file) => file.content["current-context"]).find(Boolean);
  const meansPod =
    name === undefined ||
    (name === IN_CLUSTER && !entriesOf(files, "context").some(({ entry }) => entry?.name === name));
  if (!meansPod) return resolveContext(files, name);
  if (process.env.KUBERNETES_SERVICE_HOST && existsSync(`${SERVICE_ACCOUNT}/token`)) return inCluster();
  throw new KubeconfigError(
    files.length > 0
      ? `${paths.join(", ")} sets no current context. Pass --context, or run \`kubectl config use-context\`.`
      : `No kubeconfig at ${listed.join(", ")}. Set KUBECONFIG or pass --kubeconfig.`,
  );
}

async function readConfigFile(path: string): Promise<ConfigFile> {
  try {
    return { path, content: (loadAll(await readFile(path, "utf8"), { json: true })[0] ?? {}) as RawEntry };
  } catch (error) {
    // A YAML error's message quotes the file, credentials included.
    const cause = error instanceof YAMLException ? `bad YAML at line ${(error.mark?.line ?? 0) + 1}` : String(error);
    throw new KubeconfigError(`Can't read the kubeconfig ${path}: ${cause}`);
  }
}

function resolveContext(files: ConfigFile[], name: string): Endpoint {
  const context = find<Context>(files, "context", name, newContexts).value;
  const cluster = find<Cluster>(files, "cluster", context.cluster, newClusters);
  return {
    name,
    namespace: context.namespace ?? "default",
    cluster: {
      ...cluster.value,
      caFile: cluster.locate(cluster.value.caFile),
      disableCompression: cluster.raw["disable-compression"],
    },
    user: context.user ? resolveUser(files, context.user) : { name: "anonymous" },
  };
}

function resolveUser(files: ConfigFile[], name: string): Endpoint["user"] {
  const { value, raw, locate } = find<User>(files, "user", name, newUsers);
  const { exec } = value;
  return {
    ...value,
    certFile: locate(value.certFile),
    keyFile: locate(value.keyFile),
    tokenFile: locate(raw.tokenFile),
    impersonateGroups: raw["as-groups"],
    exec: /[\\/]/.test(exec?.command ?? "") ? { ...exec, command: locate(exec.command) } : exec,
  };
}

interface Found<T> {
  value: T;
  raw: RawEntry;
  /** Paths in an entry are relative to the file that holds it. */
  locate(path: string | undefined): string | undefined;
}

function entriesOf(files: ConfigFile[], section: Section): { path: string; entry: RawEntry }[] {
  return files.flatMap(({ path, content }) => [content[`${section}s`] ?? []].flat().map((entry) => ({ path, entry })));
}

function find<T>(files: ConfigFile[], section: Section, name: string, parse: (entries: RawEntry[]) => T[]): Found<T> {
  const entries = entriesOf(files, section);
  const found = entries.find(({ entry }) => String(entry?.name) === String(name));
  if (!found) {
    const known = entries.map(({ entry }) => entry?.name).join(", ") || "none";
    throw new KubeconfigError(`The kubeconfig has no ${section} "${name}". It has: ${known}.`);
  }
  try {
    return {
      value: parse([found.entry])[0] as T,
      raw: found.entry[section] ?? {},
      locate: (path) => (path ? resolve(dirname(found.path), path) : undefined),
    };
  } catch (error) {
    throw new KubeconfigError(`Can't use the ${section} "${name}" of ${found.path}: ${(error as Error).message}`);
  }
}

async function inCluster(): Promise<Endpoint> {
  const { KUBERNETES_SERVICE_HOST: host = "", KUBERNETES_SERVICE_PORT: port = "443" } = process.env;
  const name = IN_CLUSTER;
  const server = `https://${host.includes(":") ? `[${host}]` : host}:${port}`;
  return {
    name,
    namespace: (await readFile(`${SERVICE_ACCOUNT}/namespace`, "utf8")).trim(),
    cluster: { name, server, caFile: `${SERVICE_ACCOUNT}/ca.crt`, skipTLSVerify: false },
    user: { name, tokenFile: `${SERVICE_ACCOUNT}/token` },
  };
}
