import { execFile } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { type Cluster, exportKubeconfig } from "@kubesweep/kube";

export type Uninstall = { result: "uninstalled" | "absent" } | { result: "setup-failed" | "failed"; message: string };

/** Helm gives each hook five minutes. */
const TIME_LIMIT_MS = 15 * 60_000;

/** Uninstalls with the real program, so that hooks run, as the identity of `cluster`. */
export async function uninstall(cluster: Cluster, namespace: string, release: string): Promise<Uninstall> {
  let folder: string | undefined;
  try {
    // A private file: a command line is public, and Helm drops impersonation when it falls back to in-cluster config.
    folder = await mkdtemp(join(tmpdir(), "kubesweep-helm-"));
    const kubeconfig = join(folder, "kubeconfig");
    await writeFile(kubeconfig, await exportKubeconfig(cluster), { mode: 0o600 });
    const inherited = Object.entries(process.env).filter(([name]) => !/^(KUBESWEEP_|HELM_KUBE|KUBERNETES_)/.test(name));
    const env = { ...Object.fromEntries(inherited), KUBECONFIG: kubeconfig, KUBECACHEDIR: folder };
    // Not --ignore-not-found, which also reports success when the release is forbidden.
    await promisify(execFile)("helm", ["uninstall", `--namespace=${namespace}`, "--", release], {
      env,
      timeout: TIME_LIMIT_MS,
    });
    return { result: "uninstalled" };
  } catch (error) {
    const { code, stderr = "", message } = error as { code?: unknown; stderr?: string; message: string };
    if (typeof code === "string") return { result: "setup-failed", message: `helm could not be run: ${message}` };
    if (/: release: not found\s*$/.test(stderr)) return { result: "absent" };
    return { result: "failed", message: stderr.trim().slice(-800) || "helm ran out of time" };
  } finally {
    if (folder) await rm(folder, { recursive: true, force: true });
  }
}
