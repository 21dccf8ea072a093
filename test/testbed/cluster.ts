import { randomUUID } from "node:crypto";
import { type Api, connectApi, type Json } from "./api.ts";
import { clientCertificate, type KeyPair, loopbackCertificate } from "./certificates.ts";
import { type Client, createClient, kindOf } from "./client.ts";
import { startControlPlane } from "./control-plane.ts";
import { discover } from "./discovery.ts";
import { CRD, type Extensions, extensions, isStale, untilCrdIsGone } from "./extensions.ts";
import { type Identities, identities, uniqueName } from "./identities.ts";
import { base64, type KubeconfigWriter, kubeconfigWriter } from "./kubeconfig.ts";
import { until } from "./poll.ts";
import { needsDocker } from "./programs.ts";
import { fastScratchFolder } from "./scratch.ts";

export interface Namespace extends Client {
  name: string;
}

export interface Cluster extends Client, Identities, Extensions {
  url: string;
  /** In PEM. */
  ca: string;
  /** Of the user `kubesweep`: cluster-admin, but outside `system:masters`, which would skip flow control. */
  token: string;
  adminToken: string;
  /** Raw requests, as the admin. */
  api: Api;
  /** A certificate for loopback that the cluster's kubeconfigs trust. */
  loopback: KeyPair;
  /** Whatever a context leaves out is this cluster's, as `kubesweep`. */
  kubeconfig: KubeconfigWriter;
  /** A kubeconfig `user` entry with a client certificate; the default group is bound to cluster-admin. */
  certificateUser(name: string, group?: string): Promise<object>;
  /** Creates a namespace, with a fresh name unless the metadata has one. */
  createNamespace(metadata?: Json): Promise<Namespace>;
  in(namespace: string): Namespace;
  /**
   * Deletes the cluster-scoped objects made by `create`. It waits until discovery is steady again, but not for a
   * namespace's content.
   */
  reset(): Promise<void>;
  stop(): Promise<void>;
}

/** No pod collector and no node lifecycle: they would remove the pods and nodes that tests craft. */
const CONTROLLERS = [
  "garbage-collector",
  "namespace",
  "deployment",
  "replicaset",
  "statefulset",
  "job",
  "endpoints",
  "endpointslice",
  "serviceaccount",
  "serviceaccount-token",
  "persistentvolumeclaim-protection",
  "persistentvolume-protection",
  "clusterrole-aggregation",
].map((name) => `${name}-controller`);

const OPERATORS = "testbed:operators";

/** A throwaway control plane on loopback, with no kubelet. */
export async function startCluster({ controllers = false }: { controllers?: boolean } = {}): Promise<Cluster> {
  const inDocker = await needsDocker(["etcd", "kube-apiserver", ...(controllers ? ["kube-controller-manager"] : [])]);
  const launch = inDocker ? (await import("./docker.ts")).startK3s : startControlPlane;
  const scratch = fastScratchFolder();
  const [adminToken, token] = [randomUUID(), randomUUID()];
  const plane = await launch({
    folder: scratch.path,
    tokenCsv: `${adminToken},admin,admin,system:masters\n${token},kubesweep,kubesweep,${OPERATORS}\n`,
    adminToken,
    controllers: controllers ? CONTROLLERS : [],
  });
  const { url } = plane;
  const ca = plane.serverCa.cert;
  const api = connectApi(url, ca, adminToken);
  const discovery = discover(api);

  const created: Json[] = [];
  const remember = (object: Json) => object.metadata.namespace || created.push(object);
  const client = createClient(api, discovery, undefined, remember);
  const within = (name: string) => ({ name, ...createClient(api, discovery, name, remember) });

  await client.apply({
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "ClusterRoleBinding",
    metadata: { name: OPERATORS },
    roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "cluster-admin" },
    subjects: [{ kind: "Group", name: OPERATORS }],
  });
  await until("cluster-admin", async () => (await api.request("GET", "/api/v1/nodes", { token })).status === 200);

  return {
    ...client,
    ...identities(api, client),
    ...extensions(client, discovery),
    url,
    ca,
    token,
    adminToken,
    api,
    loopback: await loopbackCertificate(plane.serverCa),
    kubeconfig: kubeconfigWriter(scratch.path, { server: url, ca, token }),
    async certificateUser(name, group = OPERATORS) {
      const { cert, key } = await clientCertificate(plane.clientCa, name, group);
      return { "client-certificate-data": base64(cert), "client-key-data": base64(key) };
    },
    async createNamespace(given) {
      const metadata = { name: uniqueName("test"), ...given };
      await client.create({ apiVersion: "v1", kind: "Namespace", metadata });
      return within(metadata.name);
    },
    in: within,
    async reset() {
      const terminating = (await client.list(CRD)).filter(({ metadata }) => metadata.deletionTimestamp);
      const leaving = new Set<string>(terminating.map(({ metadata }) => metadata.name));
      for (const object of created.splice(0).reverse()) {
        await client.delete(kindOf(object), object.metadata.name);
        if (object.kind === CRD) leaving.add(object.metadata.name);
        if (object.kind !== "APIService") continue;
        await until("discovery to recover", async () => !(await isStale(discovery, object.spec.group)));
      }
      for (const name of leaving) await untilCrdIsGone(client, discovery, name);
    },
    async stop() {
      await api.close();
      await plane.stop();
      await scratch.remove();
    },
  };
}
