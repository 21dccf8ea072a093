import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

export interface Context {
  /** Of the context, its cluster and its user: `testbed` unless given. */
  name?: string;
  server?: string;
  ca?: string;
  namespace?: string;
  token?: string;
  /** A kubeconfig's `user` entry, in place of `token`: certificates, `tokenFile`, `exec`, `as`. */
  user?: object;
  /** More fields for the `cluster` entry, such as `proxy-url`. */
  cluster?: object;
}

export interface KubeconfigOptions {
  /** The first context unless given; `""` for none. */
  current?: string;
  /** A new file unless given. */
  path?: string;
}

/** Writes a kubeconfig and returns its path. */
export type KubeconfigWriter = (contexts?: Context | Context[], options?: KubeconfigOptions) => string;

export const base64 = (text: string): string => Buffer.from(text).toString("base64");

export function kubeconfigWriter(folder: string, defaults: Context): KubeconfigWriter {
  return (given = {}, { current, path = join(folder, `kubeconfig-${randomUUID()}`) } = {}) => {
    const contexts = [given].flat().map((context) => ({ name: "testbed", ...defaults, ...context }));
    const config = {
      apiVersion: "v1",
      kind: "Config",
      "current-context": current ?? contexts[0]?.name,
      clusters: contexts.map(({ name, server, ca, cluster }) => ({
        name,
        cluster: { server, "certificate-authority-data": ca && base64(ca), ...cluster },
      })),
      users: contexts.map(({ name, token, user }) => ({ name, user: user ?? { token } })),
      contexts: contexts.map(({ name, namespace }) => ({ name, context: { cluster: name, user: name, namespace } })),
    };
    writeFileSync(path, JSON.stringify(config, null, 2), { mode: 0o600 });
    return path;
  };
}
