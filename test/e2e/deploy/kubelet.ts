import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Json } from "../../testbed/api.ts";
import type { Cluster } from "../../testbed/cluster.ts";
import { answers, type Container, type Machine, type Running } from "./machine.ts";

const IMAGE_ENTRYPOINT = ["kubesweep"];

export interface Kubelet {
  /** Starts one container of the pod, and waits for nothing. */
  startContainer(pod: Json, container: Json): Promise<Running>;
  /** Runs its init containers, starts its container, and resolves when that passes its probes. */
  startPod(pod: Json): Promise<Running>;
}

export const secretData = (secret: Json): Record<string, string> =>
  Object.fromEntries(Object.entries<string>(secret.data).map(([key, value]) => [key, atob(value)]));

/** The testbed has no kubelet, so this reads a real Pod as one would. A volume lasts as long as `folder`. */
export function kubelet(cluster: Cluster, machine: Machine, folder: string): Kubelet {
  const secret = async ({ metadata }: Json, name: string) =>
    secretData(await cluster.in(metadata.namespace).get("Secret", name));

  async function environment(pod: Json, container: Json): Promise<Container["env"]> {
    const env = {};
    for (const { secretRef } of container.envFrom ?? []) Object.assign(env, await secret(pod, secretRef.name));
    for (const { name, value, valueFrom: { secretKeyRef, fieldRef } = {} } of container.env ?? []) {
      if (secretKeyRef) env[name] = (await secret(pod, secretKeyRef.name))[secretKeyRef.key];
      else if (fieldRef) env[name] = fieldRef.fieldPath.split(".").reduce((object, field) => object[field], pod);
      else env[name] = value.replace(/\$\((\w+)\)/g, (whole, earlier) => env[earlier] ?? whole);
    }
    const { serviceAccountName, automountServiceAccountToken } = pod.spec;
    if (automountServiceAccountToken === false) return env;
    // The token can't be put at its usual path. The context has no namespace, so the services must get theirs by flag.
    const tokenFile = join(folder, `${serviceAccountName}.token`);
    writeFileSync(tokenFile, await cluster.tokenFor(pod.metadata.namespace, serviceAccountName));
    return { ...env, KUBECONFIG: cluster.kubeconfig({ user: { tokenFile } }) };
  }

  async function mounts(pod: Json, container: Json): Promise<Container["mounts"]> {
    const paths = {};
    for (const { name, mountPath } of container.volumeMounts ?? []) {
      const { secretName, items = [] } = pod.spec.volumes.find((volume) => volume.name === name).secret ?? {};
      paths[mountPath] = join(folder, pod.metadata.name, name);
      mkdirSync(paths[mountPath], { recursive: true });
      for (const { key, path } of items) {
        writeFileSync(join(paths[mountPath], path), (await secret(pod, secretName))[key]);
      }
    }
    return paths;
  }

  const startContainer: Kubelet["startContainer"] = async (pod, container) =>
    machine.run({
      command: [...(container.command ?? IMAGE_ENTRYPOINT), ...(container.args ?? [])],
      env: await environment(pod, container),
      mounts: await mounts(pod, container),
    });

  async function startPod(pod: Json): Promise<Running> {
    for (const init of pod.spec.initContainers ?? []) {
      const { code, stderr } = await (await startContainer(pod, init)).process.exited;
      if (code !== 0) throw new Error(`${init.name} exited with ${code}\n${stderr}`);
    }
    const [container] = pod.spec.containers;
    const running = await startContainer(pod, container);
    for (const { httpGet, exec } of ["startup", "liveness", "readiness"].map(
      (probe) => container[`${probe}Probe`] ?? {},
    )) {
      if (httpGet) await running.process.until(httpGet.path, () => answers(running.url + httpGet.path));
      if (exec) await running.process.until("its probe", async () => (await running.exec(exec.command)).code === 0);
    }
    return running;
  }

  return { startContainer, startPod };
}
