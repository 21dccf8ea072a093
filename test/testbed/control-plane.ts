import { generateKeyPairSync } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { connectApi } from "./api.ts";
import { createAuthority, type KeyPair, loopbackCertificate } from "./certificates.ts";
import { kubeconfigWriter } from "./kubeconfig.ts";
import { isListening, reservePort } from "./ports.ts";
import { flags, type Process, start } from "./process.ts";
import { program } from "./programs.ts";

export interface ControlPlaneOptions {
  folder: string;
  /** The content of kube-apiserver's static token file. */
  tokenCsv: string;
  adminToken: string;
  controllers: string[];
}

export interface ControlPlane {
  url: string;
  serverCa: KeyPair;
  clientCa: KeyPair;
  stop(): Promise<unknown>;
}

/** etcd, kube-apiserver and, if any controllers are asked for, kube-controller-manager, as child processes. */
export async function startControlPlane(options: ControlPlaneOptions): Promise<ControlPlane> {
  const { folder, tokenCsv, adminToken, controllers } = options;
  const file = (name: string, content: string) => {
    writeFileSync(join(folder, name), content, { mode: 0o600 });
    return join(folder, name);
  };
  const ca = await createAuthority();
  const serving = await loopbackCertificate(ca);
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const signingKey = file("service-accounts.key", privateKey.export({ type: "sec1", format: "pem" }));
  const [port, etcdPort, peerPort] = await Promise.all([reservePort(), reservePort(), reservePort()]);
  const url = `https://127.0.0.1:${port}`;

  const children: Process[] = [];
  const stop = () => Promise.all(children.map((child) => child.kill()));
  const launch = async (name, values) => {
    children.push(start(await program(name), flags(values)));
    return children.at(-1);
  };
  const api = connectApi(url, ca.cert, adminToken);
  const answers = (path: string) => api.call("GET", path).catch(() => false);

  try {
    const etcd = await launch("etcd", etcdFlags(folder, etcdPort, peerPort));
    await etcd.until("etcd to listen", () => isListening(etcdPort));

    const apiServer = await launch("kube-apiserver", {
      "etcd-servers": `http://127.0.0.1:${etcdPort}`,
      "bind-address": "127.0.0.1",
      "advertise-address": "127.0.0.1",
      "secure-port": port,
      "endpoint-reconciler-type": "none",
      "tls-cert-file": file("serving.crt", serving.cert),
      "tls-private-key-file": file("serving.key", serving.key),
      "client-ca-file": file("ca.crt", ca.cert),
      "token-auth-file": file("tokens.csv", tokenCsv),
      "authorization-mode": "RBAC",
      "service-account-issuer": url,
      "service-account-key-file": signingKey,
      "service-account-signing-key-file": signingKey,
      // Reserved for test networks: nothing real answers at a Service's address.
      "service-cluster-ip-range": "198.18.0.0/16",
      "disable-admission-plugins": "ServiceAccount",
    });
    const isReady = async () => (await answers("/readyz")) && answers("/api/v1/namespaces/default");
    await apiServer.until("kube-apiserver to be ready", isReady, 120_000);

    if (controllers.length > 0) {
      const manager = await launch("kube-controller-manager", {
        kubeconfig: kubeconfigWriter(folder, { server: url, ca: ca.cert, token: adminToken })(),
        controllers: controllers.join(","),
        "leader-elect": false,
        "secure-port": 0,
        "kube-api-qps": 1000,
        "kube-api-burst": 2000,
        "service-account-private-key-file": signingKey,
        "root-ca-file": join(folder, "ca.crt"),
      });
      const hasActed = () => answers("/api/v1/namespaces/default/serviceaccounts/default");
      await manager.until("the controllers to start", hasActed, 120_000);
    }
    return { url, serverCa: ca, clientCa: ca, stop };
  } catch (error) {
    await stop();
    throw error;
  } finally {
    await api.close();
  }
}

function etcdFlags(folder: string, port: number, peerPort: number) {
  const peer = `http://127.0.0.1:${peerPort}`;
  return {
    "data-dir": join(folder, "etcd"),
    "listen-client-urls": `http://127.0.0.1:${port}`,
    "advertise-client-urls": `http://127.0.0.1:${port}`,
    "listen-peer-urls": peer,
    "initial-advertise-peer-urls": peer,
    "initial-cluster": `default=${peer}`,
    "unsafe-no-fsync": true,
    "quota-backend-bytes": 8 * 2 ** 30,
    // A lone member still waits out an election before it serves.
    "heartbeat-interval": 20,
    "election-timeout": 100,
  };
}
