import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import type { Endpoint } from "./kubeconfig.ts";

interface ExecConfig {
  apiVersion: string;
  command: string;
  args?: string[] | null;
  env?: { name: string; value: string }[] | null;
  installHint?: string;
  interactiveMode?: "Never" | "IfAvailable" | "Always";
  provideClusterInfo?: boolean;
}

export interface ExecStatus {
  token?: string;
  clientCertificateData?: string;
  clientKeyData?: string;
  expirationTimestamp?: string;
}

/** Long enough for a person to sign in through a browser. */
const TIME_LIMIT_MS = 5 * 60_000;

/** Runs a credential plugin as kubectl does: it gets `KUBERNETES_EXEC_INFO`, and the terminal to prompt on. */
export async function runExecPlugin({ cluster, user }: Endpoint, ca: Buffer | undefined): Promise<ExecStatus> {
  const exec: ExecConfig = user.exec;
  const interactive = exec.interactiveMode !== "Never" && process.stdin.isTTY === true;
  const clusterInfo = {
    server: cluster.server,
    "tls-server-name": cluster.tlsServerName,
    "insecure-skip-tls-verify": cluster.skipTLSVerify,
    "certificate-authority-data": ca?.toString("base64"),
    "proxy-url": cluster.proxyUrl,
  };
  const spec = { interactive, cluster: exec.provideClusterInfo ? clusterInfo : undefined };
  const plugin = spawn(exec.command, exec.args ?? [], {
    env: {
      ...process.env,
      ...Object.fromEntries((exec.env ?? []).map(({ name, value }) => [name, value])),
      KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion: exec.apiVersion, kind: "ExecCredential", spec }),
    },
    stdio: [interactive ? "inherit" : "ignore", "pipe", "inherit"],
    timeout: TIME_LIMIT_MS,
  });
  const [output, [code]] = await Promise.all([text(plugin.stdout), once(plugin, "close")]).catch((error: Error) => {
    throw new Error(`the plugin ${exec.command} did not start (${error.message}). ${exec.installHint ?? ""}`.trim());
  });
  if (code !== 0) throw new Error(`the plugin ${exec.command} failed with exit code ${code}`);
  try {
    const { status } = JSON.parse(output) as { status: ExecStatus };
    if (status.token || status.clientCertificateData) return status;
  } catch {
    // The parser's message would quote the output, which may be a token.
  }
  throw new Error(`the plugin ${exec.command} printed no ExecCredential`);
}
