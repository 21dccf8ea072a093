import { createPrivateKey } from "node:crypto";
import { GenericContainer, Wait } from "testcontainers";
import type { ControlPlane, ControlPlaneOptions } from "./control-plane.ts";
import { reservePort } from "./ports.ts";

const K3S_IMAGE = "rancher/k3s:v1.34.1-k3s1";
const REDIS_IMAGE = "redis:8-alpine";

/** testcontainers publishes on every interface unless the binding itself says otherwise. */
class LoopbackContainer extends GenericContainer {
  constructor(
    image: string,
    private readonly port: number,
  ) {
    super(image);
    this.withExposedPorts({ container: port, host: port });
  }

  protected override async beforeContainerCreated() {
    this.hostConfig.PortBindings = { [`${this.port}/tcp`]: [{ HostIp: "127.0.0.1", HostPort: `${this.port}` }] };
  }
}

/** k3s without its agent: like the native control plane, it has no kubelet. */
export async function startK3s({ tokenCsv, controllers }: ControlPlaneOptions): Promise<ControlPlane> {
  const port = await reservePort();
  const container = await new LoopbackContainer(K3S_IMAGE, port)
    .withCopyContentToContainer([{ content: tokenCsv, target: "/tokens.csv" }])
    .withCommand([
      "server",
      `--https-listen-port=${port}`,
      "--disable-agent",
      "--disable-scheduler",
      "--disable-cloud-controller",
      "--disable=coredns,servicelb,traefik,local-storage,metrics-server",
      "--kube-apiserver-arg=token-auth-file=/tokens.csv",
      "--kube-apiserver-arg=disable-admission-plugins=ServiceAccount",
      `--kube-controller-manager-arg=controllers=${controllers.join(",") || "serviceaccount-controller"}`,
    ])
    .withWaitStrategy(Wait.forSuccessfulCommand("kubectl get serviceaccount default"))
    .withStartupTimeout(120_000)
    .start();

  const read = async (name: string) =>
    (await container.exec(["cat", `/var/lib/rancher/k3s/server/tls/${name}`])).stdout;
  const authority = async (name: string) => ({
    cert: await read(`${name}.crt`),
    key: createPrivateKey(await read(`${name}.key`)).export({ type: "pkcs8", format: "pem" }),
  });
  return {
    url: `https://127.0.0.1:${port}`,
    serverCa: await authority("server-ca"),
    clientCa: await authority("client-ca"),
    stop: () => container.stop(),
  };
}

/** Resolves with the function that kills it. */
export async function startRedisContainer(
  port: number,
  folder: string,
  args: string[],
): Promise<() => Promise<unknown>> {
  const container = await new LoopbackContainer(REDIS_IMAGE, port)
    .withUser(`${process.getuid()}`)
    .withBindMounts([{ source: folder, target: "/data" }])
    .withCommand(["redis-server", ...args])
    .withWaitStrategy(Wait.forLogMessage("Ready to accept connections"))
    .start();
  return () => container.stop({ timeout: 0 });
}
