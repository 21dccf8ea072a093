import type { Cluster } from "./cluster.ts";

/** A kubeconfig that makes another program act exactly as this identity. It may hold a credential. */
export async function exportKubeconfig({ connection, impersonated }: Cluster): Promise<string> {
  const { cluster, user } = connection.endpoint;
  const { authorization, ca, cert, key } = await connection.credential();
  const name = "kubesweep";
  const server = {
    server: cluster.server,
    "certificate-authority-data": ca?.toString("base64"),
    "insecure-skip-tls-verify": cluster.skipTLSVerify,
    "tls-server-name": cluster.tlsServerName,
    "proxy-url": cluster.proxyUrl,
  };
  const identity = {
    tokenFile: user.tokenFile,
    token: user.tokenFile ? undefined : /^Bearer (.*)/.exec(authorization ?? "")?.[1],
    username: user.username,
    password: user.password,
    "client-certificate-data": cert?.toString("base64"),
    "client-key-data": key?.toString("base64"),
    as: impersonated ?? user.impersonateUser,
    "as-groups": impersonated ? undefined : user.impersonateGroups,
  };
  return JSON.stringify({
    apiVersion: "v1",
    kind: "Config",
    "current-context": name,
    contexts: [{ name, context: { cluster: name, user: name } }],
    clusters: [{ name, cluster: server }],
    users: [{ name, user: identity }],
  });
}
