import { readFile } from "node:fs/promises";
import { ClusterError } from "./errors.ts";
import { runExecPlugin } from "./exec-plugin.ts";
import type { Endpoint } from "./kubeconfig.ts";

export interface Credential {
  authorization?: string;
  ca?: Buffer;
  cert?: Buffer;
  key?: Buffer;
  expiresAt: number;
}

/** Token files and certificates are rotated in place. */
const REREAD_MS = 60_000;
/** A plugin's credential is renewed this long before it ends, but not more often than this. */
const RENEW_MARGIN_MS = 10_000;

/** One credential at a time for an endpoint, fetched once however many requests wait for it. */
export class Credentials {
  readonly #endpoint: Endpoint;
  #current: Credential | undefined;
  #loading: Promise<Credential> | undefined;

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
  }

  async get(): Promise<Credential> {
    if (this.#current && this.#current.expiresAt > Date.now()) return this.#current;
    const { name, user } = this.#endpoint;
    this.#loading ??= load(this.#endpoint)
      .catch((error: Error) => {
        throw new ClusterError("unauthorized", `Can't get credentials for ${user.name} on ${name}: ${error.message}`);
      })
      .finally(() => {
        this.#loading = undefined;
      });
    this.#current = await this.#loading;
    return this.#current;
  }

  /** After a 401. Requests that were rejected together cause one refresh. */
  reject(credential: Credential): void {
    if (this.#current === credential) this.#current = undefined;
  }
}

async function load(endpoint: Endpoint): Promise<Credential> {
  const { cluster, user } = endpoint;
  const stored: Credential = {
    ca: await inlineOrFile(cluster.caData, cluster.caFile),
    cert: await inlineOrFile(user.certData, user.certFile),
    key: await inlineOrFile(user.keyData, user.keyFile),
    authorization: await storedAuthorization(user),
    expiresAt: Date.now() + REREAD_MS,
  };
  if (!user.exec || stored.authorization) return stored;
  const status = await runExecPlugin(endpoint, stored.ca);
  const endsAt = Date.parse(status.expirationTimestamp ?? "") || Number.POSITIVE_INFINITY;
  return {
    ca: stored.ca,
    cert: status.clientCertificateData ? Buffer.from(status.clientCertificateData) : stored.cert,
    key: status.clientKeyData ? Buffer.from(status.clientKeyData) : stored.key,
    authorization: status.token && `Bearer ${status.token}`,
    expiresAt: Math.max(endsAt - RENEW_MARGIN_MS, Date.now() + RENEW_MARGIN_MS),
  };
}

async function inlineOrFile(base64: string | undefined, path: string | undefined): Promise<Buffer | undefined> {
  if (base64) return Buffer.from(base64, "base64");
  return path ? readFile(path) : undefined;
}

async function storedAuthorization(user: Endpoint["user"]): Promise<string | undefined> {
  const token = user.tokenFile ? await readFile(user.tokenFile, "utf8") : user.token;
  if (token) return `Bearer ${String(token).trim()}`;
  if (user.username) return `Basic ${Buffer.from(`${user.username}:${user.password}`).toString("base64")}`;
  if (!user.authProvider) return undefined;
  if (user.authProvider.name !== "oidc") {
    throw new Error(`kubectl dropped the auth provider "${user.authProvider.name}" too; use its exec plugin`);
  }
  // Refreshing is left to kubectl, which stores the result: many issuers accept a refresh token only once.
  return `Bearer ${user.authProvider.config?.["id-token"]}`;
}
